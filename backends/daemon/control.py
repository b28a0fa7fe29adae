"""Asking after engines and stopping them, without ever starting one."""

import asyncio
import signal
from contextlib import closing, suppress
from pathlib import Path

import psutil

from backends.daemon.address import Address
from backends.daemon.connection import ConnectionLostError, EngineConnection
from backends.daemon.launch import PROCESS_NAME
from backends.daemon.messages import STOP_LINE, EngineStatus, GetStatus
from backends.interface import BackendError

_PATIENCE_S = 10


async def engine_status(address: Address) -> EngineStatus | None:
    if (streams := await address.connect()) is None:
        return None
    connection = EngineConnection(streams)
    try:
        status: EngineStatus = await asyncio.wait_for(connection.ask(GetStatus()), _PATIENCE_S)
        return status
    except ConnectionLostError:
        return None
    except TimeoutError as error:
        raise BackendError("The engine does not answer. Run `infilld stop`.") from error
    finally:
        await connection.close()


async def stop_engine(address: Address) -> bool:
    """Stops those of every build in its folder, and waits for that. False if there were none."""
    engines = _engines_in(address.folder)
    with suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE_S):
            reached = await asyncio.gather(*map(_ask_to_stop, address.of_every_build()))
            # Those that are left have lost their sockets.
            _signal(engines, signal.SIGUSR1)
            await _until_gone(engines)
            return any(reached) or bool(engines)
    _signal(engines, signal.SIGKILL)
    await _until_gone(engines)
    return True


async def kill_engine(address: Address, socket_id: str) -> None:
    """Spares one that another window has already started in its place."""
    engines = await asyncio.to_thread(_engines_in, address.folder)
    _signal([engine for engine in engines if socket_id in _arguments(engine)], signal.SIGKILL)


async def _ask_to_stop(address: Address) -> bool:
    if (streams := await address.connect()) is None:
        return False
    reader, writer = streams
    with closing(writer), suppress(OSError):
        writer.write(STOP_LINE)
        await reader.read()
    return True


def _engines_in(folder: Path) -> list[psutil.Process]:
    """In every build, the socket's path is the third argument after the name."""
    return [
        process
        for process in psutil.process_iter()
        if any(Path(path).parent.resolve() == folder.resolve() for path in _arguments(process)[2:3])
    ]


def _arguments(process: psutil.Process) -> list[str]:
    """Empty unless it is a live engine."""
    with suppress(psutil.Error, ValueError):
        words = process.cmdline()
        return words[words.index(PROCESS_NAME) + 1 :]
    return []


def _signal(engines: list[psutil.Process], number: int) -> None:
    for engine in engines:
        with suppress(psutil.Error):
            engine.send_signal(number)


async def _until_gone(engines: list[psutil.Process]) -> None:
    while any(map(_arguments, engines)):
        await asyncio.sleep(0.02)
