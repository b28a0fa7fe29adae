"""A model in this process, found and loaded in the background."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress

from backends.interface import (
    Backend,
    BackendError,
    Condition,
    Event,
    ModelInfo,
    Rendering,
    Report,
    Request,
)
from backends.models.locate import locate
from backends.spec import ModelSpec
from backends.threads import on_daemon_thread


class LocalBackend:
    def __init__(self, spec: ModelSpec, report: Report) -> None:
        self._spec = spec
        self._report = report
        self._loading = asyncio.create_task(self._load())
        self._loading.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def describe(self) -> ModelInfo:
        return await (await self._loaded()).describe()

    async def count(self, texts: Sequence[str]) -> list[int]:
        return await (await self._loaded()).count(texts)

    async def render(self, request: Request) -> Rendering:
        return await (await self._loaded()).render(request)

    async def generate(self, request: Request) -> AsyncGenerator[Event, None]:
        async with aclosing((await self._loaded()).generate(request)) as events:
            async for event in events:
                yield event

    async def close(self) -> None:
        with suppress(BackendError):
            await (await self._loaded()).close()

    async def _loaded(self) -> Backend:
        return await asyncio.shield(self._loading)

    async def _load(self) -> Backend:
        self._report(Condition("loading", "Loading the model"))
        try:
            backend = await on_daemon_thread(self._load_blocking)
        except BackendError as error:
            self._report(Condition("failed", str(error)))
            raise
        self._report(Condition("ready", info=await backend.describe()))
        return backend

    def _load_blocking(self) -> Backend:
        path = locate(self._spec.model)
        from backends.llama.loading import load

        return load(path, self._spec)
