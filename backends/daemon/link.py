"""The client's end of one connection to the engine."""

import asyncio
import itertools
import socket
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from typing import Any

from backends.daemon import messages
from backends.daemon.messages import Argument, Call, Cancel, Goodbye, Operation, Reply
from backends.interface import BackendError, BackendStatus, Finish, Report


class LinkLostError(BackendError):
    def __init__(self) -> None:
        super().__init__("The engine stopped unexpectedly. Run `infilld doctor`.")


class Link:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, report: Report):
        self._writer = writer
        self._report = report
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Queue[Reply | None]] = {}
        self.said_goodbye = False
        self._reading = asyncio.create_task(self._read(reader))

    @classmethod
    async def over(cls, connection: socket.socket, report: Report = lambda _: None) -> "Link":
        limit = messages.MAX_LINE_BYTES
        return cls(*await asyncio.open_unix_connection(sock=connection, limit=limit), report)

    @property
    def is_lost(self) -> bool:
        return self._reading.done()

    def when_lost(self, callback: Callable[[], None]) -> None:
        self._reading.add_done_callback(lambda _: callback())

    async def until_lost(self) -> None:
        await asyncio.wait([self._reading])

    def tell(self, operation: Operation, argument: Argument = None) -> None:
        self._send(Call(next(self._ids), operation, argument))

    async def ask(self, operation: Operation, argument: Argument = None) -> Any:
        async with aclosing(self.stream(operation, argument)) as values:
            return await anext(values)

    async def stream(self, operation: Operation, argument: Argument) -> AsyncGenerator[Any, None]:
        if self.is_lost:
            raise LinkLostError
        call = Call(next(self._ids), operation, argument)
        replies = self._waiting[call.id] = asyncio.Queue()
        self._send(call)
        is_over = False
        try:
            while not is_over:
                reply = await replies.get()
                if reply is None:
                    raise LinkLostError
                is_over = operation != "generate" or isinstance(reply.value, Finish)
                if reply.error is not None:
                    raise BackendError(reply.error)
                yield reply.value
        finally:
            del self._waiting[call.id]
            if not is_over:
                self._send(Cancel(call.id))

    def close(self) -> None:
        self._writer.close()

    def _send(self, message: object) -> None:
        if not self._writer.is_closing():
            self._writer.write(messages.encode(message))

    async def _read(self, reader: asyncio.StreamReader) -> None:
        with suppress(OSError, ValueError, messages.MalformedError):
            while line := await reader.readline():
                match message := messages.decode(line):
                    case Reply(id_) if id_ in self._waiting:
                        self._waiting[id_].put_nowait(message)
                    case BackendStatus():
                        self._report(message)
                    case Goodbye():
                        self.said_goodbye = True
        self._writer.close()
        for replies in self._waiting.values():
            replies.put_nowait(None)
