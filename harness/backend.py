"""Shorthand for asking a backend, directly or through a `CompletionService`."""

import asyncio
import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from unittest.mock import patch

from backends.interface import Marker, Request, Text, Usage
from backends.local.llama import loading
from backends.local.llama.drafting import Draft, Drafter
from backends.local.spec import ModelSpec
from completion.text.cursor import CursorContext
from harness.completer import Completer
from harness.options import OPTIONS

_OPTIONS = replace(OPTIONS, context_tokens=512, max_tokens=8, max_ms=3_600_000, multiline="auto")
_AMPLE = 100_000


class _NoDrafts(Drafter):
    def guess(self, tokens):
        return Draft([])


@contextmanager
def loaded(path, *, speculates=True, **spec):
    spec = ModelSpec(str(path), **{"threads": 1, "gpu_layers": 0, **spec})
    with patch.object(loading, "Drafter", Drafter if speculates else _NoDrafts):
        backend = loading.load(path, spec)
    try:
        yield backend
    finally:
        # On a thread of its own, since the caller may or may not be inside an event loop.
        with ThreadPoolExecutor() as pool:
            pool.submit(asyncio.run, backend.close()).result()


def completer_for(backend, **options):
    return Completer(backend, _OPTIONS, **options)


def cursor_between(before, after=""):
    return CursorContext.in_text(before + after, len(before), "main.py", "python")


def python_file(lines):
    """Functions of five lines, all different."""
    function = "def get_{0}(items, key):\n    total = {0}\n    total += len(items)\n"
    function += "    return total\n\n"
    return "".join(function.format(number) for number in range(lines // 5))


def qwen_request(prefix="", suffix="", typed="", *, cache_key="here", max_tokens=8, **more):
    segments = (
        *(Marker("<|fim_prefix|>"), Text(prefix, _AMPLE)),
        *(Marker("<|fim_suffix|>"), Text(suffix, _AMPLE)),
        Marker("<|fim_middle|>"),
    )
    return Request(segments, Text(typed, _AMPLE, "start"), cache_key, max_tokens, **more)


@dataclass(frozen=True)
class Reply:
    usage: Usage
    pieces: list[bytes]
    logprobs: list[float]
    reason: str

    @property
    def new_tokens(self):
        return self.usage.prompt_tokens - self.usage.cached_tokens


async def ask(backend, request):
    usage, *pieces, finish = [event async for event in backend.generate(request)]
    return Reply(usage, [p.data for p in pieces], [p.logprob for p in pieces], finish.reason)


async def ask_cold(path, request):
    with loaded(path) as backend:
        return await ask(backend, request)


def assert_same_but_for_near_ties(warm, cold, tolerance=0.02):
    """Batches of other sizes round differently, so two tokens that score alike may swap."""
    for index, (ours, theirs) in enumerate(zip(warm.pieces, cold.pieces, strict=False)):
        assert abs(warm.logprobs[index] - cold.logprobs[index]) < tolerance, (warm, cold)
        if ours != theirs:
            assert cold.logprobs[index] < math.log(0.5) + tolerance, (warm, cold)
            return
    assert (warm.pieces, warm.reason) == (cold.pieces, cold.reason)
