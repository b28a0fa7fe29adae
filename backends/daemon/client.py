"""A model in the shared engine, which is started again whenever it dies."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Any

from backends.backoff import Backoff
from backends.daemon.address import Address
from backends.daemon.launch import reach_engine
from backends.daemon.link import Link, LinkLostError
from backends.daemon.messages import Argument, Operation
from backends.interface import (
    BackendError,
    BackendStatus,
    Event,
    ModelInfo,
    Piece,
    Rendering,
    Report,
    Request,
    UnloadedError,
    Usage,
)
from backends.local.spec import ModelSpec

# After this many deaths with nothing generated between them, the engine starts only on demand.
_ATTEMPTS = 4


class DaemonBackend:
    def __init__(self, address: Address, spec: ModelSpec, report: Report) -> None:
        self._address = address
        self._spec = spec
        self._listener = report
        self._condition = BackendStatus("loading")
        self._backoff = Backoff(first_s=0.2, longest_s=60)
        self._is_closed = False
        self._linking = self._start_linking()

    async def describe(self) -> ModelInfo:
        if self._condition.phase == "ready" and self._condition.info:
            return self._condition.info
        info: ModelInfo = await self._ask("describe")
        return info

    async def count(self, texts: Sequence[str]) -> list[int]:
        return list(await self._ask("count", list(texts)))

    async def uncached_tokens(self, requests: Sequence[Request]) -> list[int]:
        return list(await self._ask("uncached_tokens", list(requests)))

    async def render(self, request: Request) -> Rendering:
        rendering: Rendering = await self._ask("render", request)
        return rendering

    def generate(self, request: Request) -> AsyncGenerator[Event, None]:
        return self._stream("generate", request)

    async def close(self) -> None:
        self._is_closed = True
        if not self._linking.cancel() and (link := self._live_link()):
            link.close()

    async def _ask(self, operation: Operation, argument: Argument = None) -> Any:
        async with aclosing(self._stream(operation, argument)) as values:
            return await anext(values)

    async def _stream(self, operation: Operation, argument: Argument) -> AsyncGenerator[Any, None]:
        """Asks the next engine if this one dies before it has begun to answer."""
        while True:
            has_begun = False
            link = await self._link()
            try:
                async with aclosing(link.stream(operation, argument)) as values:
                    async for value in values:
                        has_begun = has_begun or not isinstance(value, Usage)
                        if isinstance(value, Piece):
                            self._backoff.succeed()
                        yield value
                return
            except LinkLostError:
                if has_begun:
                    raise
                await asyncio.sleep(0)  # Lets `_lost` count the death.

    async def _link(self) -> Link:
        if self._is_closed:
            raise UnloadedError
        if self._linking.done() and not self._live_link():
            if self._condition.phase == "failed" and self._backoff.remaining_s:
                raise BackendError(self._condition.message)
            self._linking = self._start_linking()
        linking = self._linking
        await asyncio.wait([linking])
        if linking.cancelled():
            raise UnloadedError
        return linking.result()

    def _live_link(self) -> Link | None:
        linking = self._linking
        if linking.cancelled() or linking.exception() or linking.result().is_lost:
            return None
        return linking.result()

    def _start_linking(self) -> asyncio.Task[Link]:
        linking = asyncio.create_task(self._connect())
        linking.add_done_callback(lambda task: task.cancelled() or task.exception())
        return linking

    async def _connect(self) -> Link:
        await asyncio.sleep(self._backoff.remaining_s)
        try:
            link = await Link.over(await reach_engine(self._address), self._report)
        except BackendError as error:
            self._backoff.fail()
            self._report(BackendStatus("failed", str(error)))
            raise
        link.tell("use", self._spec)
        link.when_lost(lambda: self._lost(link))
        return link

    def _lost(self, link: Link) -> None:
        if self._is_closed:
            return
        if link.said_goodbye:
            stopped = "The engine was stopped, and starts again when needed."
            self._report(BackendStatus("idle", stopped, info=self._condition.info))
            return
        self._backoff.fail()
        if self._backoff.failures >= _ATTEMPTS:
            log = self._address.file("log")
            fix = f"See {log}, try a lower gpu_layers, or run `infilld doctor`."
            self._report(BackendStatus("failed", f"The engine keeps crashing. {fix}"))
        else:
            self._report(BackendStatus("loading", "The engine crashed, and is restarting."))
            if self._linking.done():
                self._linking = self._start_linking()

    def _report(self, condition: BackendStatus) -> None:
        self._condition = condition
        if not self._is_closed:
            self._listener(condition)
