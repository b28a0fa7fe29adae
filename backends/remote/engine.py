"""What the backend needs of each kind of server."""

from collections.abc import AsyncGenerator, Collection, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from backends.interface import Finish, Rendering, Request, Usage

# How many of the likeliest tokens are asked for at each step. OpenAI's API allows no more.
RIVALS = 5

# With the last word taken off the prompt, the model may retype it unasked, or be made to.
Healing = Literal["hoped", "forced"]


@dataclass(frozen=True)
class Prompt:
    content: list[int] | str
    tokens: int


class Prompts(Protocol):
    @property
    def markers(self) -> Collection[str]: ...

    async def count(self, texts: Sequence[str]) -> list[int]: ...

    async def build(self, request: Request) -> Prompt: ...

    async def render(self, request: Request) -> Rendering: ...


@dataclass(frozen=True)
class Order:
    prompt: Prompt
    max_tokens: int
    stops: tuple[str, ...] = ()
    # What the answer must start with.
    forced: str = ""


@dataclass(frozen=True)
class Token:
    """Without text, it is a control token."""

    text: str
    logprob: float = 0.0
    # The likeliest other tokens, with their log-probabilities.
    rivals: tuple[tuple[str, float], ...] = ()


Reply = Usage | Token | Finish


class Engine(Protocol):
    @property
    def prompts(self) -> Prompts: ...

    @property
    def window(self) -> int: ...

    @property
    def healings(self) -> tuple[Healing, ...]:
        """In the order in which they are tried."""

    def complete(self, order: Order) -> AsyncGenerator[Reply, None]:
        """The greedy continuation. Any `Usage` is the server's own count."""
