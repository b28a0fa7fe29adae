"""The engine process. `launch.py` starts it, with its socket and its lock."""

import asyncio
import os
import signal
import socket
import sys
from pathlib import Path
from typing import NoReturn

from backends.daemon.guest import Guest
from backends.daemon.messages import MAX_LINE_BYTES, EngineStatus, Goodbye
from backends.daemon.pool import LINGER_S, Pool
from backends.logs import start_log


class Engine:
    def __init__(self, socket_path: Path) -> None:
        self._socket_path = socket_path
        self._loop = asyncio.get_running_loop()
        self._pool = Pool()
        self._guests: set[Guest] = set()
        self._exit_timer = self._loop.call_later(LINGER_S, self._exit_if_unused)

    async def serve(self, listener: socket.socket) -> None:
        self._loop.add_signal_handler(signal.SIGTERM, self._exit, False)
        server = await asyncio.start_unix_server(self._host, sock=listener, limit=MAX_LINE_BYTES)
        await server.serve_forever()

    async def _host(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        guest = Guest(writer, self._pool, self._status, self._exit)
        self._guests.add(guest)
        try:
            await guest.serve(reader)
        finally:
            self._guests.discard(guest)
            # Asking for the status must not keep the engine alive.
            if guest.model:
                self._exit_timer.cancel()
                self._exit_timer = self._loop.call_later(LINGER_S, self._exit_if_unused)

    def _status(self) -> EngineStatus:
        models = tuple(filter(None, (model.status for model in self._pool.models.values())))
        return EngineStatus(os.getpid(), self._clients, models)

    @property
    def _clients(self) -> int:
        return sum(guest.model is not None for guest in self._guests)

    def _exit_if_unused(self) -> None:
        if not self._clients:
            self._exit()

    def _exit(self, is_wanted: bool = True) -> NoReturn:
        self._socket_path.unlink(missing_ok=True)
        for guest in self._guests if is_wanted else ():
            guest.send(Goodbye())
        # A thread may be deep in native code, loading a model. There is nothing to save.
        os._exit(0)


def main() -> None:
    descriptor, socket_path = int(sys.argv[3]), Path(sys.argv[4])
    start_log("%(asctime)s %(message)s")

    async def serve() -> None:
        await Engine(socket_path).serve(socket.socket(fileno=descriptor))

    asyncio.run(serve())
