from dataclasses import replace

import pytest

from backends.interface import BackendError, Request, Text
from harness.backend import ask, loaded, python_file, qwen_request
from harness.tiny_gguf import QWEN


@pytest.mark.parametrize("token", [*QWEN.control, *QWEN.user_defined])
async def test_stops_at_any_control_token_by_id(tiny_file, token):
    with loaded(tiny_file(replace(QWEN, favourite=token))) as backend:
        reply = await ask(backend, qwen_request("import path\n"))
    assert (reply.pieces, reply.reason) == ([], "stop")


async def test_a_tag_in_the_vocabulary_is_text_unless_it_is_a_stop(tiny_file):
    with loaded(
        tiny_file(replace(QWEN, user_defined=("<table>",), favourite="<table>"))
    ) as backend:
        assert (await ask(backend, qwen_request(max_tokens=1))).pieces == [b"<table>"]
        assert (await ask(backend, qwen_request(stops=("<table>",)))).reason == "stop"


async def test_a_model_that_wants_to_stop_adds_nothing_to_a_typed_marker(tiny_file):
    with loaded(tiny_file(replace(QWEN, favourite="<tool_call>"))) as backend:
        reply = await ask(backend, qwen_request(typed="x = <tool_call>"))
    assert (reply.pieces, reply.reason) == ([], "stop")


@pytest.mark.parametrize("max_tokens", [0, 1, 40])
async def test_stops_at_max_tokens(backend, max_tokens):
    reply = await ask(backend, qwen_request(typed="    retur", max_tokens=max_tokens))
    assert (len(reply.pieces), reply.reason) == (max_tokens, "length")


@pytest.mark.parametrize("window", [16, 256])
async def test_stops_at_the_end_of_the_window(tiny_model, window):
    with loaded(tiny_model, window=window) as backend:
        reply = await ask(backend, qwen_request("import path\n", max_tokens=1000))
    assert (reply.usage.prompt_tokens + len(reply.pieces), reply.reason) == (window, "length")


async def test_a_prompt_longer_than_the_window_is_an_error(tiny_model):
    with loaded(tiny_model, window=256) as backend, pytest.raises(BackendError, match="over 256"):
        await ask(backend, qwen_request(python_file(300)))


async def test_a_prompt_without_a_frame_is_an_error(backend):
    with pytest.raises(BackendError, match="no markers"):
        await ask(backend, Request((), Text("retur", 8), "here", 8))


@pytest.mark.parametrize("typed", ["", "x = ", "tota"])
async def test_an_avoided_start_gives_another(tiny_model, typed):
    with loaded(tiny_model) as backend:
        first = (await ask(backend, qwen_request(typed=typed))).pieces[0]
        other = (await ask(backend, qwen_request(typed=typed, avoided=first))).pieces[0]
    assert not other.startswith(first)
    assert not first.startswith(other)
