"""The engine's end of one connection."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import aclosing, suppress
from typing import cast

from backends.daemon import messages
from backends.daemon.messages import Call, Cancel, EngineStatus, Reply
from backends.daemon.pool import Pool, SharedModel
from backends.interface import BackendError, Request
from backends.local.spec import ModelSpec

log = logging.getLogger(__name__)


class Guest:
    def __init__(
        self,
        writer: asyncio.StreamWriter,
        pool: Pool,
        status: Callable[[], EngineStatus],
        stop: Callable[[], None],
    ) -> None:
        self._writer = writer
        self._pool = pool
        self._status = status
        self._stop = stop
        self._calls: dict[int, asyncio.Task[None]] = {}
        self.model: SharedModel | None = None

    async def serve(self, reader: asyncio.StreamReader) -> None:
        """A message that makes no sense ends this connection, and no other."""
        try:
            with suppress(OSError, ValueError, messages.MalformedError):
                while line := await reader.readline():
                    self._receive(messages.decode(line))
        finally:
            for call in self._calls.values():
                call.cancel()
            if self.model:
                self._pool.leave(self.model, self.send)
            self._writer.close()

    def send(self, message: object) -> None:
        if not self._writer.is_closing():
            self._writer.write(messages.encode(message))

    def _receive(self, message: object) -> None:
        match message:
            case Call(_, "use", ModelSpec() as spec) if not self.model:
                self.model = self._pool.join(spec, self.send)
            case Call(id_, "status"):
                self.send(Reply(id_, self._status()))
            case Call(_, "stop"):
                self._stop()
            case Call(id_) if self.model and id_ not in self._calls:
                self._calls[id_] = asyncio.create_task(self._answer(message, self.model))
                self._calls[id_].add_done_callback(lambda _: self._calls.pop(id_))
            case Cancel(id_):
                if id_ in self._calls:
                    self._calls[id_].cancel()
            case _:
                raise messages.MalformedError

    async def _answer(self, call: Call, model: SharedModel) -> None:
        backend = model.backend
        try:
            match call.operation, call.argument:
                case "describe", _:
                    self.send(Reply(call.id, await backend.describe()))
                case "count", [] | [str(), *_] as texts:
                    self.send(Reply(call.id, await backend.count(cast(list[str], texts))))
                case "uncached_tokens", [] | [Request(), *_] as requests:
                    self.send(
                        Reply(call.id, await backend.uncached_tokens(cast(list[Request], requests)))
                    )
                case "render", Request() as request:
                    self.send(Reply(call.id, await backend.render(request)))
                case "generate", Request() as request:
                    async with aclosing(backend.generate(request)) as events:
                        async for event in events:
                            self.send(Reply(call.id, event))
                case _:
                    raise BackendError("The engine does not know that call. Run `infilld stop`.")
        except BackendError as error:
            self.send(Reply(call.id, error=str(error)))
        except Exception as error:
            log.exception("A call failed")
            cause = type(error).__name__
            self.send(Reply(call.id, error=f"The engine failed ({cause}). Run `infilld doctor`."))
