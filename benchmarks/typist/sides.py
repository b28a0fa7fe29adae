"""infilld and its peer behind one interface."""

import argparse
import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from backends.daemon.control import engine_status
from benchmarks.common import peak_mb
from benchmarks.corpus import Passage
from benchmarks.peer import Peer, peer_server
from benchmarks.windowed import Windowed
from harness.running import private_engine, window

# What the peer's `-b 1024` makes of its prefix and suffix.
CONTEXT_TOKENS = 1024


@dataclass(frozen=True)
class Offer:
    text: str
    from_memory: bool
    prompt_tokens_evaluated: int


class Side(Protocol):
    def show(self, passage: Passage, before: str, after: str, *, is_jump: bool) -> None: ...

    async def suggest(self) -> Offer: ...

    async def settle(self) -> None:
        """Waits for work in the background."""

    def peak_mb(self) -> float: ...


class Ours:
    def __init__(self, windowed: Windowed, pids: list[int], *, sends_focus: bool) -> None:
        self._windowed = windowed
        self._pids = pids
        self._sends_focus = sends_focus

    def show(self, passage: Passage, before: str, after: str, *, is_jump: bool) -> None:
        buffer = self._windowed.show(passage, before, after)
        if is_jump and self._sends_focus:
            buffer.client.notify("infilld/didFocus", buffer.place)

    async def suggest(self) -> Offer:
        items = await self._windowed.buffer.ask(invoked=False)
        cost = self._windowed.last_cost
        evaluated = cost["prompt_tokens"] - cost["cached_tokens"]
        return Offer(items[0]["insertText"] if items else "", cost["from_memory"], evaluated)

    async def settle(self) -> None:
        await self._windowed.editor.until(busy=False)

    def peak_mb(self) -> float:
        return sum(map(peak_mb, self._pids))


class Theirs:
    """Like llama.vim, it has one request in flight and never cancels it. It remembers answers."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._answers: list[tuple[str, str]] = []
        self._asking: asyncio.Task[int] | None = None
        self._before = self._after = ""

    def show(self, passage: Passage, before: str, after: str, *, is_jump: bool) -> None:
        self._before, self._after = before, after

    async def suggest(self) -> Offer:
        evaluated = None
        while (text := self._remembered()) is None:
            if self._asking is None or self._asking.done():
                self._asking = asyncio.create_task(self._ask(self._before, self._after))
            evaluated = await asyncio.shield(self._asking)
        return Offer(text, evaluated is None, evaluated or 0)

    async def settle(self) -> None:
        if self._asking:
            await self._asking

    def peak_mb(self) -> float:
        return peak_mb(self._peer.pid)

    async def _ask(self, before: str, after: str) -> int:
        reply = await self._peer.infill(before, after)
        self._answers.append((before, reply["content"]))
        return reply["timings"]["prompt_n"]

    def _remembered(self) -> str | None:
        for origin, text in reversed(self._answers[-250:]):
            typed = self._before[len(origin) :]
            if self._before.startswith(origin) and text.startswith(typed):
                rest = text[len(typed) :]
                if rest.partition("\n")[0].strip() or not typed:
                    return rest
        return None


@asynccontextmanager
async def ours(flags: argparse.Namespace, *, is_paced: bool) -> AsyncIterator[Side]:
    settings = {
        "model": str(flags.model),
        "threads": flags.threads,
        "context_tokens": CONTEXT_TOKENS,
    }
    settings["multiline"] = "auto" if is_paced else "never"
    async with private_engine() as address, window(Path.cwd(), **settings) as editor:
        pids = [editor.client.process.pid, (await engine_status(address)).pid]
        yield Ours(Windowed(editor), pids, sends_focus=is_paced)


@asynccontextmanager
async def theirs(flags: argparse.Namespace, *more: str) -> AsyncIterator[Side]:
    async with peer_server(flags, *more) as peer:
        yield Theirs(peer)
