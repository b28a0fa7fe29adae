"""A server behind the backend interface. After a fault it is left alone, then asked again."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from backends.backoff import Backoff
from backends.interface import (
    BackendError,
    BackendStatus,
    Event,
    Finish,
    ModelInfo,
    Piece,
    Rendering,
    Report,
    Request,
)
from backends.remote import catalogue, generation
from backends.remote.catalogue import Card
from backends.remote.endpoint import Api, Endpoint
from backends.remote.engine import Engine
from backends.remote.engines.llama_server import LlamaServer
from backends.remote.engines.ollama import Ollama
from backends.remote.engines.openai import OpenAi
from backends.remote.engines.vllm import Vllm
from backends.remote.faults import NotFoundError, ServerError
from backends.remote.link import Link

_CONNECTORS: dict[Api, Callable[[Link, Card], Awaitable[Engine]]] = {
    "llama-server": LlamaServer.connect,
    "vllm": Vllm.connect,
    "ollama": Ollama.connect,
    "openai": OpenAi.connect,
}

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 1.0, 30.0
# In a longer silence the server may have restarted with another model, and so other token ids.
_TRUSTED_S = 10.0
# A caret that only passes through a place should not cost the team a prompt.
_SETTLED_S = 0.25


@dataclass(frozen=True)
class _Served:
    card: Card
    engine: Engine
    info: ModelInfo


class RemoteBackend:
    def __init__(self, endpoint: Endpoint, report: Report) -> None:
        self._link = Link(endpoint)
        self._listener = report
        self._condition: BackendStatus | None = None
        self._backoff = Backoff(_FIRST_PAUSE_S, _LONGEST_PAUSE_S)
        self._failure = ""
        self._served: _Served | None = None
        self._checking: asyncio.Task[_Served] | None = None
        self._trusted_until = 0.0
        self._sent_keys: deque[str] = deque(maxlen=8)
        self._is_closed = False

    async def describe(self) -> ModelInfo:
        return (await self._current()).info

    async def count(self, texts: Sequence[str]) -> list[int]:
        served = await self._current()
        async with self._noting_faults():
            return await served.engine.prompts.count(texts)

    async def uncached_tokens(self, requests: Sequence[Request]) -> list[int]:
        """No server tells, so the fullest prompt is always the one sent."""
        return [0] * len(requests)

    async def render(self, request: Request) -> Rendering:
        served = await self._current()
        async with self._noting_faults():
            return await served.engine.prompts.render(request)

    async def generate(self, request: Request) -> AsyncGenerator[Event, None]:
        served = await self._current()
        run = generation.generate if request.max_tokens else self._warm
        async with self._noting_faults(), aclosing(run(served.engine, request)) as events:
            async for event in events:
                if request.max_tokens and isinstance(event, Piece | Finish):
                    self._answered(served, request)
                yield event

    async def close(self) -> None:
        self._is_closed = True
        await self._link.close()

    async def _warm(self, engine: Engine, request: Request) -> AsyncGenerator[Event, None]:
        """Only a frame that the server has not read, which the next keystroke would send anyway."""
        if request.cache_key not in self._sent_keys:
            await asyncio.sleep(_SETTLED_S if request.background else 0)
            usage = await generation.warm(engine, request)
            self._sent_keys.append(request.cache_key)
            if usage:
                yield usage
        yield Finish("length")

    def _answered(self, served: _Served, request: Request) -> None:
        self._backoff.succeed()
        self._trusted_until = time.monotonic() + _TRUSTED_S
        if request.cache_key not in self._sent_keys:
            self._sent_keys.append(request.cache_key)
        self._report(BackendStatus("ready", info=served.info))

    async def _current(self) -> _Served:
        if self._backoff.remaining_s:
            raise BackendError(self._failure)
        if self._served and time.monotonic() < self._trusted_until:
            return self._served
        # Every keystroke cancels the last, which must not abort the check.
        if self._checking is None or self._checking.done():
            self._checking = asyncio.create_task(self._check())
            self._checking.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._checking)

    async def _check(self) -> _Served:
        if self._condition is None:
            self._report(BackendStatus("loading", f"Connecting to {self._link.endpoint.root}"))
        async with self._noting_faults():
            card = await catalogue.chosen_card(self._link)
            if self._served is None or self._served.card != card:
                self._served = await self._connect(card)
                self._sent_keys.clear()
        self._trusted_until = time.monotonic() + _TRUSTED_S
        # A server that failed may list its models and still not answer.
        if not self._backoff.failures:
            self._report(BackendStatus("ready", info=self._served.info))
        return self._served

    async def _connect(self, card: Card) -> _Served:
        api = await catalogue.api_of(self._link, card)
        engine = await _CONNECTORS[api](self._link, card)
        info = ModelInfo(
            backend=api,
            name=card.id,
            device=urlsplit(self._link.endpoint.root).netloc,
            window=engine.window,
            markers=tuple(engine.prompts.markers),
            identity=card.identity,
            is_shared=True,
        )
        return _Served(card, engine, info)

    @asynccontextmanager
    async def _noting_faults(self) -> AsyncIterator[None]:
        try:
            yield
        except ServerError as error:
            self._failure = str(error)
            # Requests that fail together count once.
            if error.pause_s or not self._backoff.remaining_s:
                self._backoff.fail(error.pause_s)
            self._trusted_until = 0.0
            if isinstance(error, NotFoundError):
                self._failure += await self._served_instead()
            self._report(BackendStatus("failed", self._failure))
            raise BackendError(self._failure) from None

    async def _served_instead(self) -> str:
        with suppress(BackendError):
            cards = await catalogue.served(self._link)
            return f" It serves: {catalogue.listed(cards, self._link.endpoint)}."
        return ""

    def _report(self, condition: BackendStatus) -> None:
        if not self._is_closed and condition != self._condition:
            self._condition = condition
            self._listener(condition)
