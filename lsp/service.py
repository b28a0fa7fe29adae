"""What the server needs from whoever starts it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from backends.interface import BackendStatus

if TYPE_CHECKING:
    from completion.service import CompletionService

CaretForm = Literal["command", "snippet", "none"]


@dataclass(frozen=True)
class Setup:
    """How requests are answered under one root, with the settings of the moment."""

    completer: "CompletionService"
    caret: CaretForm


class Listener(Protocol):
    def backend_changed(self, condition: BackendStatus) -> None: ...

    def settings_checked(self, problems: Sequence[str]) -> None: ...


class Service(Protocol):
    def configure(self, editor_settings: object) -> None:
        """Takes the `infilld` section of the editor's configuration."""

    def setup_for(self, root: Path | None) -> Setup: ...


# From the first folder and the `initializationOptions`.
StartService = Callable[[Path | None, object, Listener], Service]
