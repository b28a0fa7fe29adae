"""A model file held in this process while it is in use."""

import asyncio
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakKeyDictionary

from backends.interface import Backend, BackendError, BackendStatus, ModelInfo, Report
from backends.local.gpu.advice import for_failed_import
from backends.local.spec import ModelSpec
from backends.on_demand import OnDemandBackend
from backends.threads import on_daemon_thread

# One load or unload at a time, so that each load sees the memory that is really free.
_turns: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


class ResidentModel(OnDemandBackend):
    def __init__(self, spec: ModelSpec, report: Report) -> None:
        super().__init__(report)
        self._idle_unload_s = spec.idle_unload_s
        self._spec = spec
        self._turn = _turns.setdefault(asyncio.get_running_loop(), asyncio.Lock())
        self._info: ModelInfo | None = None
        self._users = 0
        self._idle_timer: asyncio.TimerHandle | None = None
        self._unloading: asyncio.Task[None] | None = None
        self._start()

    def set_idle_unload(self, seconds: float) -> None:
        with self._in_use():
            self._idle_unload_s = seconds

    async def _make(self) -> Backend:
        with self._in_use():
            async with self._turn:
                backend = await on_daemon_thread(lambda: _load(self._spec))
            self._info = await backend.describe()
            self._report(BackendStatus("ready", self._info.warning, info=self._info))
            return backend

    async def _let_go(self, making: asyncio.Task[Backend] | None) -> None:
        if making and not making.done():
            await asyncio.wait([making])
        async with self._turn:
            await super()._let_go(making)

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        self._users += 1
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            yield
        finally:
            self._users -= 1
            if not self._users and self._idle_unload_s:
                loop = asyncio.get_running_loop()
                self._idle_timer = loop.call_later(self._idle_unload_s, self._unload)

    def _unload(self) -> None:
        if self._making is None or not self._making.done() or self._making.exception():
            return
        making, self._making = self._making, None
        self._unloading = asyncio.create_task(self._let_go(making))
        self._unloading.add_done_callback(lambda _: self._unloaded())

    def _unloaded(self) -> None:
        self._unloading = None
        gc.collect()
        if self._making is None:
            self._report(
                BackendStatus("idle", "The model is unloaded until needed.", info=self._info)
            )


def _load(spec: ModelSpec) -> Backend:
    try:
        from backends.local.llama.loading import load
    except Exception as error:
        raise BackendError(for_failed_import(error)) from error
    try:
        return load(Path(spec.model), spec)
    except BackendError:
        raise
    except Exception as error:
        raise BackendError(f"Cannot load the model ({error!r}). Run `infilld doctor`.") from error
