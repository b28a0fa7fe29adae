"""`infilld status` and `infilld stop`."""

from dataclasses import asdict

from backends.daemon.address import IS_SUPPORTED, Address
from backends.daemon.control import engine_status, stop_engine
from infilld import __version__
from infilld.terminal import print_json, print_result

_NOT_RUNNING = "The engine is not running. It starts when an editor needs it."


async def status(*, as_json: bool) -> int:
    engine = await engine_status(Address.of(__version__)) if IS_SUPPORTED else None
    if as_json:
        facts = asdict(engine) if engine else {"pid": None, "clients": 0, "models": []}
        print_json({"running": engine is not None, **facts})
    elif engine is None:
        print_result(_NOT_RUNNING)
    else:
        print_result(f"The engine is running as process {engine.pid}. Clients: {engine.clients}.")
        for model in engine.models:
            print_result(f"  {model.path}: {model.device or model.state}")
    return 0


async def stop() -> int:
    was_running = IS_SUPPORTED and await stop_engine(Address.of(__version__))
    print_result("The engine has stopped." if was_running else _NOT_RUNNING)
    return 0
