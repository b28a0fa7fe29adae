"""What the replay needs of an editor with its server."""

from typing import Protocol

from benchmarks.recorded.screen import Screen
from benchmarks.recorded.stretches import Stretch
from benchmarks.recorded.traces import Edit


class Side(Protocol):
    screen: Screen
    # The root of the processes that are measured.
    pid: int

    def open(self, stretch: Stretch) -> None: ...

    def move(self, offset: int, *, to_another_line: bool) -> None: ...

    def edit(self, edit: Edit) -> None:
        """Makes the edit at the caret, and asks for a suggestion."""

    async def answered(self) -> None:
        """Waits for the answer to the last edit."""

    async def needed_model(self) -> bool:
        """Whether the last answer came from the model, and not from a cache or a rule."""

    async def settle(self) -> None:
        """Waits for work in the background. Raises if the server has failed."""
