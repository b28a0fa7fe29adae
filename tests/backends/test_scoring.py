import pytest

from backends.interface import BackendError
from harness.backend import ask, loaded, qwen_request

REQUEST = qwen_request("def add(a, b):\n", "\nprint(add(1, 2))\n", max_tokens=0)
LONG = "    total = " + " + ".join(f"item_{number}" for number in range(12))


async def test_a_score_is_the_same_whatever_is_cached_or_scored_beside_it(backend, tiny_model):
    await ask(backend, qwen_request("def add(a, b):\n", "\nprint(add(1, 2))\n", LONG))
    _, long, short = await backend.score(REQUEST, ["x", LONG, "return"])
    with loaded(tiny_model) as cold:
        assert await cold.score(REQUEST, ["return", LONG]) == pytest.approx([short, long], abs=0.2)
    assert long < short < 0


async def test_a_middle_past_the_window_is_refused(backend):
    with pytest.raises(BackendError, match="over"):
        await backend.score(REQUEST, ["a", "b " * backend.info.window])
