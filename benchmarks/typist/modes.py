"""The two ways of typing a script."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from benchmarks.typist.script import Visit
from benchmarks.typist.sides import Offer, Side
from harness.client import ReplyError
from harness.running import progress

_READING_S, _NOTICING_TYPO_S = 0.3, 0.35


@dataclass(frozen=True)
class Step:
    # "cold" in a file just opened, "jump" elsewhere in it, else "hit" or "miss" of the memory.
    kind: str
    seconds: float
    prompt_tokens_evaluated: int
    # None after a typo, or where the line is already whole.
    is_right: bool | None


async def stepped(side: Side, script: list[Visit]) -> list[Step]:
    """Every answer is waited for. The next key follows at once, except after a jump."""
    steps: list[Step] = []
    for number, visit in enumerate(script):
        progress(f"  stepped {number + 1}/{len(script)}: {visit.passage.path.name}")
        is_cold = not number or script[number - 1].passage.path != visit.passage.path
        steps.append(await _step(side, visit, 0, kind="cold" if is_cold else "jump"))
        await side.settle()
        written = 0
        for key in visit.keys:
            if key.end <= written:
                continue
            if key.typo:
                steps += [await _step(side, visit, written, typo) for typo in (key.typo, "")]
            is_accepted = written in visit.accepts
            written = f"{visit.passage.text}\n".index("\n", written) if is_accepted else key.end
            if _rest_of_line(visit, written):
                steps.append(await _step(side, visit, written))
    return steps


async def _step(side: Side, visit: Visit, written: int, typo: str = "", kind: str = "") -> Step:
    before, after = visit.state(written, typo)
    started = time.perf_counter()
    side.show(visit.passage, before, after, is_jump=bool(kind))
    offer = await side.suggest()
    seconds = time.perf_counter() - started
    line, closers = offer.text.partition("\n")[0].rstrip(), after.partition("\n")[0]
    is_right = None if typo else _rest_of_line(visit, written) in (line, line + closers)
    kind = kind or ("hit" if offer.from_memory else "miss")
    return Step(kind, seconds, offer.prompt_tokens_evaluated, is_right)


def _rest_of_line(visit: Visit, written: int) -> str:
    return visit.passage.text[written:].partition("\n")[0]


async def paced(side: Side, script: list[Visit]) -> int:
    """The keystrokes saved by suggestions that were right, and there before the next key."""
    saved = 0
    for number, visit in enumerate(script):
        progress(f"  paced {number + 1}/{len(script)}: {visit.passage.path.name}")
        written = 0
        while keys := [key for key in visit.keys if key.end > written]:
            offer = await _offer_within(keys[0].pause_s, side, visit, written)
            end = written + _right_length(offer, visit.passage.text[written:])
            if (covered := sum(key.end <= end for key in keys)) > 1:
                await asyncio.sleep(_READING_S)
                saved, written = saved + covered - 1, end
                continue
            if keys[0].typo:
                await _offer_within(_NOTICING_TYPO_S, side, visit, written, keys[0].typo)
                await _offer_within(_NOTICING_TYPO_S, side, visit, written)
            written = keys[0].end
    return saved


async def _offer_within(
    seconds: float, side: Side, visit: Visit, written: int, typo: str = ""
) -> Offer | None:
    side.show(visit.passage, *visit.state(written, typo), is_jump=not written and not typo)
    asking = asyncio.create_task(side.suggest())
    await asyncio.sleep(seconds)
    if asking.cancel():
        return None
    with suppress(ReplyError):
        return asking.result()
    return None


def _right_length(offer: Offer | None, wanted: str) -> int:
    """The typist takes all of a suggestion or its first line, if that is right. Never a word."""
    text = offer.text.rstrip() if offer else ""
    first_line = text[: f"{text}\n".index("\n", len(text) - len(text.lstrip()))]
    return next((len(part) for part in (text, first_line) if wanted.startswith(part)), 0)
