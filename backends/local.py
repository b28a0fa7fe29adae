"""A model in this process, found and loaded in the background."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

from backends.interface import (
    Backend,
    BackendError,
    Condition,
    Event,
    ModelInfo,
    Rendering,
    Report,
    Request,
    UnloadedError,
)
from backends.models.locate import locate
from backends.spec import ModelSpec
from backends.threads import on_daemon_thread


class LocalBackend:
    def __init__(self, spec: ModelSpec, report: Report) -> None:
        self._spec = spec
        self._report = report
        self._closed: asyncio.Future[Any] = asyncio.Future()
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
        """Abandons a download, but waits for llama.cpp, which must not outlive the interpreter."""
        if not self._closed.done():
            self._closed.set_result(None)
        with suppress(BackendError):
            await (await self._loaded()).close()

    async def _loaded(self) -> Backend:
        return await asyncio.shield(self._loading)

    async def _load(self) -> Backend:
        self._report_unless_closed(Condition("loading", "Loading the model"))
        try:
            path = await self._locate()
            backend = await on_daemon_thread(lambda: _load_blocking(path, self._spec))
        except BackendError as error:
            self._report_unless_closed(Condition("failed", str(error)))
            raise
        self._report_unless_closed(Condition("ready", info=await backend.describe()))
        return backend

    async def _locate(self) -> Path:
        locating = on_daemon_thread(lambda: locate(self._spec.model))
        await asyncio.wait([locating, self._closed], return_when=asyncio.FIRST_COMPLETED)
        if locating.cancel():
            raise UnloadedError
        return locating.result()

    def _report_unless_closed(self, condition: Condition) -> None:
        """A closed backend's news would overwrite that of the one which replaced it."""
        if not self._closed.done():
            self._report(condition)


def _load_blocking(path: Path, spec: ModelSpec) -> Backend:
    try:
        from backends.llama.loading import load

        return load(path, spec)
    except BackendError:
        raise
    except Exception as error:
        raise BackendError(
            f"llama.cpp cannot run here ({type(error).__name__}: {error})."
            " Reinstall llama-cpp-python for this machine."
        ) from error
