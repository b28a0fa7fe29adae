import asyncio

import pytest

from harness.client import eventually
from tests.support.accepting import ScriptedBackend, accept, accepted, completer_on, cursor_in

DOCUMENT = "a = ‸"


async def let_it_run():
    for _ in range(20):
        await asyncio.sleep(0)


def start(backend, *, invoked, **options):
    completer = completer_on(backend, **options)
    return asyncio.create_task(completer.complete(cursor_in(DOCUMENT), invoked=invoked))


async def test_out_of_time_it_keeps_the_whole_lines():
    backend = ScriptedBackend([b"1\n", b"b = 2\n", b"c = <|cur", asyncio.Event()])
    answer = await start(backend, invoked=False, max_ms=0)
    assert accepted(DOCUMENT, answer.suggestion) == "a = 1\nb = 2"
    assert answer.finish_reason == "time"
    await eventually(lambda: not backend.is_generating)


@pytest.mark.parametrize("first", [b"1", b"\n", b"```python\n"])
async def test_the_first_line_is_finished_however_long_it_takes(first):
    gate = asyncio.Event()
    task = start(ScriptedBackend([first, gate, b"2\n", asyncio.Event()]), invoked=False, max_ms=0)
    await let_it_run()
    gate.set()
    assert (await task).suggestion.text.endswith("2")


async def test_an_invoked_request_has_no_time_limit():
    gate = asyncio.Event()
    task = start(ScriptedBackend([b"1\n", gate, b"b = 2"]), invoked=True, max_ms=0)
    await let_it_run()
    gate.set()
    assert accepted(DOCUMENT, (await task).suggestion) == "a = 1\nb = 2"


@pytest.mark.parametrize(
    ("pieces", "multiline"),
    [
        ([b"1\n"], "never"),
        ([b"1\n"], "auto"),
        ([b"1<|file", b"_sep|>"], "always"),
        ([b"1\n", *[b"f()\n"] * 8], "always"),
    ],
)
async def test_a_stop_rule_ends_generation_at_once(pieces, multiline):
    backend = ScriptedBackend([*pieces, asyncio.Event()])
    task = start(backend, invoked=True, multiline=multiline)
    await let_it_run()
    assert task.done()
    assert not backend.is_generating


async def test_cancelling_closes_the_stream():
    backend = ScriptedBackend([b"1", asyncio.Event()])
    task = start(backend, invoked=False)
    await let_it_run()
    assert backend.is_generating
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await eventually(lambda: not backend.is_generating)


@pytest.mark.parametrize(("max_tokens", "expected"), [(7, 7), (10**6, 4096)])
async def test_the_token_limit_fits_the_models_window(max_tokens, expected):
    backend = ScriptedBackend()
    await start(backend, invoked=True, max_tokens=max_tokens)
    assert backend.requests[0].max_tokens == expected


def test_suggests_while_a_word_is_typed_but_inside_one_only_when_asked():
    assert accept("retur‸", model_says="n", invoked=False) == "return"
    assert accept("ret‸rn", model_says="u", invoked=False) is None
    assert accept("ret‸rn", model_says="u", invoked=True) == "return"


def test_without_auto_trigger_it_waits_to_be_asked():
    assert accept(DOCUMENT, model_says="1", auto_trigger=False, invoked=False) is None
    assert accept(DOCUMENT, model_says="1", auto_trigger=False, invoked=True) == "a = 1"


@pytest.mark.parametrize("options", [{"exclude": ("exam*",)}, {"disabled_languages": ("bash",)}])
async def test_an_excluded_file_never_reaches_the_model(options):
    backend = ScriptedBackend([b"1"])
    cursor = cursor_in(DOCUMENT, "shellscript", "example")
    answer = await completer_on(backend, **options).complete(cursor, invoked=True)
    assert (answer.suggestion, backend.requests) == (None, [])
