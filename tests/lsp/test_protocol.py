import pytest

from harness.client import ReplyError

PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
NOT_INITIALIZED, CANCELLED = -32002, -32800


async def error_code(reply):
    with pytest.raises(ReplyError) as refusal:
        await reply
    return refusal.value.code


async def test_a_request_before_initialize(start_client, model_output):
    client = await start_client("--replay", model_output)
    assert await error_code(client.request("infilld/status")) == NOT_INITIALIZED


async def test_wrong_requests_get_one_error_each(editor):
    request = editor.client.request
    assert await error_code(request("no/such")) == NO_METHOD
    assert await error_code(request("initialize", {"capabilities": {}})) == INVALID_REQUEST
    assert await error_code(request("workspace/executeCommand", {"command": "x"})) == INVALID_PARAMS
    place = editor.open("x").place
    negative = {**place, "position": {"line": -1, "character": 0}, "context": {"triggerKind": 1}}
    for params in (None, [], 3, {}, place, negative):
        assert await error_code(request("textDocument/inlineCompletion", params)) == INVALID_PARAMS
    assert (await editor.status())["state"] == "ready"


@pytest.mark.parametrize(
    ("body", "code"),
    [(b"{not json", PARSE_ERROR), (b"[" * 100_000, PARSE_ERROR), (b"[]", INVALID_REQUEST)],
    ids=["not json", "too deep", "not an object"],
)
async def test_a_body_that_is_no_message(editor, body, code):
    editor.client.write(body)
    reply = await editor.client.expect(lambda message: "error" in message)
    assert (reply["id"], reply["error"]["code"]) == (None, code)
    assert (await editor.status())["state"] == "ready"


async def test_a_position_past_the_end(editor, model_output):
    model_output.write_text("1")
    [item] = await editor.open("x = ").ask(position={"line": 9, "character": 99})
    assert item["range"]["start"] == {"line": 0, "character": 4}


async def test_a_document_that_is_not_open(editor):
    buffer = editor.open("x = ")
    buffer.close()
    buffer.type("1")
    assert await buffer.ask() == []


async def test_a_request_that_shutdown_overtakes(editor):
    editor.configure(debounce_ms=60_000)
    reply = editor.open("x = ").ask(invoked=False)
    await editor.client.request("shutdown")
    assert await error_code(reply) == CANCELLED


async def test_exit_after_shutdown(editor):
    assert await editor.client.request("shutdown") is None
    assert await error_code(editor.client.request("infilld/status")) == INVALID_REQUEST
    editor.client.notify("exit")
    assert await editor.client.process.wait() == 0


async def test_exit_without_shutdown(editor):
    editor.client.notify("exit")
    assert await editor.client.process.wait() == 1


@pytest.mark.parametrize(
    "frame",
    [
        b"Content-Length: 2\r\n\r\n{}{}\r\n",
        b"Content-Length: 9000\r\n\r\n{}Content-Length: 2\r\n\r\n{}",
        b"Content-Length: 99999999999\r\n\r\n{}Content-Length: 2\r\n\r\n{}",
        b"Content-Length: -1\r\n\r\n",
        b"Content-Length: x\r\n\r\n",
        b"Accept: all\r\n\r\n",
    ],
)
async def test_a_broken_frame_ends_the_server_with_a_message(editor, frame):
    editor.client.process.stdin.write(frame)
    assert await editor.client.process.wait() == 1
    assert b"Content-Length" in await editor.client.log
