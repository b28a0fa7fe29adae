"""Backends that make another backend when it is first needed, and pass their work to it."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager, suppress

from backends.backoff import Backoff
from backends.interface import (
    Backend,
    BackendError,
    BackendStatus,
    Event,
    ModelInfo,
    Rendering,
    Report,
    Request,
    UnloadedError,
)


class OnDemandBackend(ABC):
    """A cancelled caller never aborts the making. A failure stands for a while, then is retried."""

    def __init__(self, report: Report) -> None:
        self._listener = report
        self._last_reported: BackendStatus | None = None
        self._backoff = Backoff(first_s=5, longest_s=300)
        self._making: asyncio.Task[Backend] | None = None
        self._closed: asyncio.Future[None] = asyncio.Future()

    @abstractmethod
    async def _make(self) -> Backend: ...

    async def describe(self) -> ModelInfo:
        with self._in_use():
            return await (await self._made()).describe()

    async def count(self, texts: Sequence[str]) -> list[int]:
        with self._in_use():
            return await (await self._made()).count(texts)

    async def uncached_tokens(self, requests: Sequence[Request]) -> list[int]:
        with self._in_use():
            return await (await self._made()).uncached_tokens(requests)

    async def render(self, request: Request) -> Rendering:
        with self._in_use():
            return await (await self._made()).render(request)

    async def generate(self, request: Request) -> AsyncGenerator[Event, None]:
        with self._in_use():
            async with aclosing((await self._made()).generate(request)) as events:
                async for event in events:
                    yield event

    async def close(self) -> None:
        if not self._closed.done():
            self._closed.set_result(None)
        await self._let_go(self._making)

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        yield

    def _start(self) -> asyncio.Task[Backend]:
        making = self._making
        if making is None or (making.done() and making.exception() and self._may_retry):
            making = self._making = asyncio.create_task(self._make_or_report())
            making.add_done_callback(lambda task: task.cancelled() or task.exception())
        return making

    @property
    def _may_retry(self) -> bool:
        return not self._backoff.remaining_s

    async def _made(self) -> Backend:
        if self._closed.done():
            raise UnloadedError
        return await asyncio.shield(self._start())

    async def _make_or_report(self) -> Backend:
        # A retry keeps quiet until it has news, so that a standing error does not flicker.
        if not self._backoff.failures:
            self._report(BackendStatus("loading", "Loading the model"))
        try:
            backend = await self._make()
        except BackendError as error:
            self._backoff.fail()
            self._report(BackendStatus("failed", str(error)))
            raise
        self._backoff.succeed()
        return backend

    async def _let_go(self, making: asyncio.Task[Backend] | None) -> None:
        if making:
            with suppress(BackendError):
                await (await asyncio.shield(making)).close()

    def _report(self, condition: BackendStatus) -> None:
        """A closed backend's news would overwrite that of the one which replaced it."""
        if not self._closed.done() and condition != self._last_reported:
            self._last_reported = condition
            self._listener(condition)
