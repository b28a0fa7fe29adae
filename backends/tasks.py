"""Work that nobody waits for."""

import asyncio
from collections.abc import Coroutine
from typing import Any

# The event loop holds its tasks only weakly.
_running: set[asyncio.Task[None]] = set()


def spawn(work: Coroutine[Any, Any, None]) -> None:
    task = asyncio.create_task(work)
    _running.add(task)
    task.add_done_callback(_running.discard)
