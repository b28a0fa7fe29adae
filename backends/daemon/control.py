"""Asking after the engine, without ever starting it."""

import asyncio
from contextlib import suppress

from backends.daemon.address import Address
from backends.daemon.link import Link, LinkLostError
from backends.daemon.messages import EngineStatus
from backends.interface import BackendError

_PATIENCE_S = 10


async def engine_status(address: Address) -> EngineStatus | None:
    if (connection := address.connect()) is None:
        return None
    link = await Link.over(connection)
    try:
        status: EngineStatus = await asyncio.wait_for(link.ask("status"), _PATIENCE_S)
    except LinkLostError:
        return None
    except TimeoutError as error:
        raise BackendError("The engine does not answer. Run `infilld stop`.") from error
    finally:
        link.close()
        await link.until_lost()
    return status


async def stop_engine(address: Address) -> bool:
    """Returns once it has gone. False if it was not running."""
    if (connection := address.connect()) is None:
        return False
    link = await Link.over(connection)
    link.tell("stop")
    try:
        await asyncio.wait_for(link.until_lost(), _PATIENCE_S)
    except TimeoutError:
        _kill(address)
    return True


def _kill(address: Address) -> None:
    import psutil

    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or ()
        if "infilld-engine" in words and str(address.file("sock")) in words:
            with suppress(psutil.Error):
                process.kill()
