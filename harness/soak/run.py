"""The soak's course: warm up, kill the engine now and then, run on, and leave."""

import asyncio
import random
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

import psutil

from backends.daemon.address import Address
from backends.daemon.control import engine_status
from backends.local.pool import LINGER_S
from harness.client import eventually
from harness.running import progress, window
from harness.soak import user
from harness.soak.user import User
from harness.tiny_gguf import QWEN, write_tiny_gguf

LEFT_OVER, TRACEBACKS = "Processes left over", "Tracebacks in the logs"
FAULTS = (*user.FAULTS, LEFT_OVER, TRACEBACKS)

# A model that writes markers, by id and spelled out, or none could leak.
_BLURTER = replace(
    QWEN,
    blurts=("<|file_sep|>", "<tool_call>", "(<|cursor|>)", ".<|im_end|>", "x<|fim_suffix|>"),
)
_SETTINGS = {"threads": 1, "max_tokens": 12, "context_tokens": 2048, "min_confidence": 0}
_ENCODINGS = ("utf-8", "utf-16", "utf-32")
# Of the whole run. The last engine lives three times as long as the first, so a leak would show.
_WARM_UP, _KILLING = 0.1, 0.6


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    # Resident MB of each server and then the engine.
    warm_mb: list[float] = field(default_factory=list)
    final_mb: list[float] = field(default_factory=list)


async def soak(folder: Path, address: Address, actions: int, kills: int, seed: int) -> Outcome:
    model, outcome = write_tiny_gguf(folder / "tiny.gguf", _BLURTER), Outcome()
    counts, users = outcome.counts, []
    async with AsyncExitStack() as windows:
        for number, encoding in enumerate(_ENCODINGS):
            (root := folder / f"project{number}").mkdir()
            opened = window(root, "--model", model, encoding=encoding, **_SETTINGS)
            editor = await windows.enter_async_context(opened)
            users.append(User(editor, random.Random(f"{seed} {number}"), counts))
            await users[-1].learn_probe(folder / f"probe{number}")
        assert len({each.own_answer for each in users}) == len(users), "Try another seed"
        servers = [psutil.Process(each.editor.client.process.pid) for each in users]
        engines = [await _engine(address)]

        async def work(each: User, until: int) -> None:
            while counts["Actions"] < until:
                counts["Actions"] += 1
                await each.act()
            await each.settle()

        async def kill() -> None:
            for number in range(kills):
                due = actions * (_WARM_UP + _KILLING * number / kills)
                while counts["Actions"] <= due:
                    await asyncio.sleep(0.01)
                counts[TRACEBACKS] += address.file("log").read_text().count("Traceback")
                engines[-1].kill()
                counts["Engines killed"] += 1
                progress(f"{counts['Actions']} actions, {counts['Engines killed']} kills")
                engines.append(await _engine(address, other_than=engines[-1].pid))

        await asyncio.gather(*(work(each, int(actions * _WARM_UP)) for each in users))
        outcome.warm_mb = _resident_mb([*servers, engines[-1]])
        await asyncio.gather(kill(), *(work(each, actions) for each in users))
        outcome.final_mb = _resident_mb([*servers, engines[-1]])
        children = [child for server in servers for child in server.children(recursive=True)]

    await asyncio.sleep(LINGER_S + 2)
    counts[LEFT_OVER] += sum(map(_is_alive, {*servers, *engines, *children}))
    logs = [await each.editor.client.log for each in users] + [address.file("log").read_bytes()]
    counts[TRACEBACKS] += b"".join(logs).count(b"Traceback")
    return outcome


async def _engine(address: Address, other_than: int = 0) -> psutil.Process:
    async def pid() -> int | None:
        status = await engine_status(address)
        return status.pid if status and status.pid != other_than else None

    return psutil.Process(await eventually(pid))


def _resident_mb(processes: list[psutil.Process]) -> list[float]:
    return [process.memory_info().rss / 1e6 for process in processes]


def _is_alive(process: psutil.Process) -> bool:
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
