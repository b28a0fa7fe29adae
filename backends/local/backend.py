"""A model on this machine: found or downloaded in the background, then handed to a host."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from backends.interface import Backend, BackendStatus, Report, UnloadedError
from backends.local.models.locate import locate
from backends.local.resident import ResidentModel
from backends.local.spec import ModelSpec
from backends.on_demand import OnDemandBackend
from backends.threads import on_daemon_thread

# Runs a model whose spec names a file: in this process, or in the shared engine.
Host = Callable[[ModelSpec, Report], Backend]


class LocalBackend(OnDemandBackend):
    def __init__(self, spec: ModelSpec, report: Report, host: Host = ResidentModel) -> None:
        super().__init__(report)
        self._spec = spec
        self._host = host
        self._start()

    async def _make(self) -> Backend:
        return self._host(replace(self._spec, model=str(await self._locate())), self._report)

    async def _locate(self) -> Path:
        loop = asyncio.get_running_loop()

        def progress(message: str, percent: int) -> None:
            if self._closed.done():
                raise UnloadedError
            loop.call_soon_threadsafe(self._report, BackendStatus("downloading", message, percent))

        locating = on_daemon_thread(lambda: locate(self._spec.model, progress))
        rivals: list[asyncio.Future[Any]] = [locating, self._closed]
        await asyncio.wait(rivals, return_when=asyncio.FIRST_COMPLETED)
        if locating.cancel():
            raise UnloadedError
        return locating.result()
