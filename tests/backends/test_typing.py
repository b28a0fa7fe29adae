from statistics import median

from backends.interface import Marker
from harness.backend import completer_for
from tests.backends.typist import LINES, keystrokes


def test_the_typist_types_the_eight_lines():
    first, *_, last = keystrokes()
    assert last.before == first.before.removesuffix("    ") + LINES
    assert last.after == first.after


async def test_a_keystroke_costs_a_few_tokens_and_never_the_suffix(backend, batches):
    completer = completer_for(backend, context_tokens=2048)
    first, *rest = keystrokes()
    rendering = await completer.render(first)
    *_, suffix, middle, typed = rendering.parts
    assert middle == Marker("<|fim_middle|>")
    assert suffix.count("\n") > 20
    frame_length = len(rendering.tokens) - (await backend.count([typed]))[0]
    await completer.complete(first, invoked=False)
    batches.take()

    costs = [(await completer.complete(cursor, invoked=False)).cost for cursor in rest]

    assert min(cost.cached_tokens for cost in costs) >= frame_length
    assert median(cost.prompt_tokens - cost.cached_tokens for cost in costs) <= 4
    # Healing an empty line needs the scores after the last marker, so that one may be read again.
    assert min(batch.start for batch in batches.take()) >= frame_length - 1
