"""What the backend needs of each kind of server."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

from backends.interface import Finish, Usage
from backends.remote.discovery import ModelCard
from backends.remote.faults import cut_off
from backends.remote.http_client import HttpClient
from backends.remote.text_prompts import TextEncoder
from backends.tokens import TokenEncoder

# How many of the likeliest tokens are asked for at each step. OpenAI's API allows no more.
TOP_LOGPROBS = 5


@dataclass(frozen=True)
class CompletionParams:
    prompt: list[int] | str
    max_tokens: int
    stops: tuple[str, ...] = ()
    # What the answer must start with.
    forced: str = ""


@dataclass(frozen=True)
class ServerToken:
    """Without text, it is a control token."""

    text: str
    logprob: float = 0.0
    # The likeliest other tokens, with their log-probabilities.
    top_logprobs: tuple[tuple[str, float], ...] = ()


ServerEvent = Usage | ServerToken | Finish


@dataclass(frozen=True)
class ServerApi(ABC):
    http: HttpClient
    card: ModelCard
    encoder: TokenEncoder | TextEncoder
    window: int
    # Whether the model retypes the prompt's last word unasked or is made to, in the order tried.
    healings: ClassVar[tuple[Literal["checked", "forced"], ...]] = ("checked",)

    @classmethod
    @abstractmethod
    async def connect(cls, http: HttpClient, card: ModelCard) -> Self: ...

    @abstractmethod
    def _stream(self, params: CompletionParams) -> AsyncGenerator[ServerEvent, None]: ...

    async def complete(self, params: CompletionParams) -> AsyncGenerator[ServerEvent, None]:
        """The greedy continuation. Any `Usage` is the server's own count."""
        is_finished = False
        async with aclosing(self._stream(params)) as events:
            async for event in events:
                is_finished |= isinstance(event, Finish)
                yield event
        if not is_finished:
            raise cut_off(self.http.endpoint)
