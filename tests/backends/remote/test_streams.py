"""The forms in which an answer, its end or an error may come."""

import asyncio
import json

import pytest

from backends.interface import BackendError, Piece, Usage
from backends.remote import api, http_client
from harness.backend import qwen_request
from tests.backends.remote.asking import ask
from tests.backends.remote.products import chunk
from tests.backends.remote.stand_in import events

WORDS, END = [chunk("a"), chunk("b")], chunk("", finish_reason="stop")
STREAM = events(*WORDS, END, "[DONE]")
WHOLE = chunk("ab", ["a", "b"], finish_reason="stop")
SPREAD = json.dumps(WHOLE, indent=1)

ANSWERS = {
    "CRLF": STREAM.replace("\n", "\r\n"),
    "CR": STREAM.replace("\n", "\r"),
    "no gaps": STREAM.replace("\n\n", "\n").replace("data: ", "data:"),
    "BOM": f"\ufeff{STREAM}",
    "other fields": STREAM.replace("data:", ": hi\nid: 1\nx-trace: 2\nevent: message\ndata:"),
    "pings": f"event: ping\ndata: 12:00\n\ndata:\n\n{events({'type': 'ping'})}{STREAM}",
    "data over lines": "".join(f"data: {line}\r\n" for line in SPREAD.split("\n")) + "\r\n",
    "not streamed": json.dumps(WHOLE),
    "not streamed, over lines": f"\n\n{SPREAD}\n",
    "no finish reason": events(*WORDS, "[DONE]"),
    "null text": events(*WORDS, chunk(None, finish_reason="stop")),
    "bare usage": events(*WORDS, {"choices": None, "usage": {"prompt_tokens": None}}, END),
    "odd logprobs": events(chunk("a", [7]), {"choices": [{"text": "b", "logprobs": []}]}, END),
    "null error": events({**WORDS[0], "error": None}, WORDS[1], END),
    "rubbish after the end": f"{events(*WORDS, END)}<html>",
}

TOO_LONG = "The prompt exceeds the context length"
REFUSALS = {
    "vLLM": events({"error": {"message": "no", "type": "BadRequestError", "code": 400}}, "[DONE]"),
    "older vLLM": events({"object": "error", "message": "no", "code": 400}, "[DONE]"),
    "LiteLLM": events({"error": {"message": "no", "code": "400"}}),
    "OpenAI": events({"error": {"message": "no", "type": "invalid_request_error", "code": None}}),
    "older llama-server": 'error: {"code": 400, "message": "no"}\n\n',
    "LM Studio": f"event: error\n{events({'error': {'message': TOO_LONG}})}",
    "a string": events({"error": "no", "status_code": 422}),
    "an event": f"event: error\n{events({'message': 'no', 'status': 400})}",
    "plain text": f"event: error\n{events(TOO_LONG)}",
    "not streamed": json.dumps({"error": {"message": "no", "code": 400}}, indent=1),
}


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(api, "_USAGE_S", 0.05)
    monkeypatch.setattr(http_client, "_REASON_S", 0.05)


def then_silence(text, status=200):
    def hold(handler):
        handler.reply(status, text, {"Content-Length": 10**9})
        handler.rfile.read(1)

    return hold


def without_end(text, status=200):
    def flood(handler):
        handler.reply(status, "", {"Content-Length": 10**12})
        while True:
            handler.wfile.write(text.encode() * 100)

    return flood


@pytest.mark.parametrize("form", ANSWERS)
async def test_reads_an_answer(connect, server, form):
    server.owner, server.fault = "somebody", lambda handler: handler.reply(200, ANSWERS[form])
    reply = await ask(connect(server.url), qwen_request())
    assert (reply.pieces, reply.reason) == ([b"a", b"b"], "stop")


async def test_an_answer_without_a_reason_may_have_been_cut_at_the_limit(connect, server):
    server.fault = lambda handler: handler.reply(200, ANSWERS["no finish reason"])
    assert (await ask(connect(server.url), qwen_request(max_tokens=2))).reason == "length"


@pytest.mark.parametrize("ending", [["[DONE]"], [END], [END, "[DONE]"]])
async def test_an_answer_ends_though_its_connection_stays_open(connect, server, ending):
    server.fault = then_silence(
        events(*WORDS, {"choices": [], "usage": {"prompt_tokens": 7}}, *ending)
    )
    reply = await asyncio.wait_for(ask(connect(server.url), qwen_request()), 10)
    assert (reply.pieces, reply.reason, reply.usage) == ([b"a", b"b"], "stop", Usage(7))


@pytest.mark.parametrize("form", REFUSALS)
async def test_a_refusal_inside_a_stream_is_a_refusal(connect, server, statuses, form):
    def strict(handler):
        is_refused = "structured_outputs" in handler.body or len(handler.body["prompt"]) > 9
        handler.reply(200, REFUSALS[form] if is_refused else STREAM)

    backend, server.fault = connect(server.url), strict
    assert (await ask(backend, qwen_request(typed="x"))).pieces == [b"a", b"b"]
    with pytest.raises(BackendError, match=r"refused the request \(.*(no|length)\)"):
        await ask(backend, qwen_request("a long prompt"))
    assert statuses[-1].phase == "ready"


async def test_a_late_refusal_repeats_no_text(connect, server):
    def refuse_late(handler):
        is_forced = "structured_outputs" in handler.body
        handler.reply(200, events(chunk("xy")) + REFUSALS["vLLM"] if is_forced else STREAM)

    server.fault, pieces = refuse_late, []
    with pytest.raises(BackendError, match="refused"):
        async for event in connect(server.url).generate(qwen_request(typed="x")):
            pieces += [event.data] if isinstance(event, Piece) else []
    assert pieces == [b"y"]


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ({"error": {"code": 401}}, "Set api_key"),
        ({"error": {"code": "429"}}, "too busy"),
        ({"error": {"code": 1301, "message": "no"}}, r"failed \(no\)"),
        (chunk("", finish_reason="error"), "broke off"),
        (chunk("", finish_reason="abort"), "broke off"),
    ],
)
async def test_done_does_not_hide_a_failure(connect, server, last, message):
    server.fault = lambda handler: handler.reply(200, events(*WORDS, last, "[DONE]"))
    with pytest.raises(BackendError, match=message):
        await ask(connect(server.url), qwen_request())


@pytest.mark.parametrize(
    ("route", "fault", "message"),
    [
        ("/v1/models", without_end(" " * 999), "over 8 MB"),
        ("/v1/completions", without_end("a" * 999), "over 8 MB"),
        ("/v1/completions", without_end(f": {'a' * 999}\n"), "over 8 MB"),
        ("/v1/completions", without_end(f'data: ["{"a" * 999}",\n'), "over 8 MB"),
        ("/v1/completions", without_end("a" * 999, 500), r"failed \(500"),
        ("/v1/completions", then_silence("{", 401), "Set api_key"),
    ],
)
async def test_a_body_has_a_limit(connect, server, route, fault, message):
    server.fault, server.faulty_route = fault, route
    with pytest.raises(BackendError, match=message):
        await asyncio.wait_for(ask(connect(server.url), qwen_request()), 5)


@pytest.mark.parametrize(("text", "count"), [("a", 8), ("a" * 10_000, 0)], ids=["many", "long"])
async def test_a_server_that_ignores_the_limit_on_tokens_is_left(connect, server, text, count):
    server.owner, server.fault = "somebody", without_end(events(chunk(text)))
    reply = await asyncio.wait_for(ask(connect(server.url), qwen_request()), 5)
    assert (len(reply.pieces), reply.reason) == (count, "length")


async def test_keep_alives_that_differ_are_no_answer(connect, server):
    server.fault = without_end(events({"choices": []}, chunk("")))
    with pytest.raises(BackendError, match="timed out"):
        await asyncio.wait_for(ask(connect(server.url, patience_s=0.3), qwen_request()), 5)
