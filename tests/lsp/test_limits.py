import json

import pytest

from completion.text.cursor import MAX_DOCUMENT_LENGTH
from harness.client import ReplyError
from lsp.rpc.transport import MAX_MESSAGE_BYTES

START = {"line": 0, "character": 0}


@pytest.fixture(autouse=True)
def model_says(model_output):
    model_output.write_text("1")


def change(buffer, **event):
    # The text comes first, as it may from Neovim.
    params = {"contentChanges": [event], "textDocument": {"uri": buffer.uri, "version": 2}}
    buffer.client.notify("textDocument/didChange", params)


async def assert_refused(buffer):
    assert await buffer.ask(position=START) == []
    assert "over the limit of 64 MB" in (await buffer.editor.status())["message"]


@pytest.mark.parametrize("length", [MAX_DOCUMENT_LENGTH, MAX_MESSAGE_BYTES])
async def test_a_document_over_the_limit_is_refused_alone(editor, length):
    small, large = editor.open("x = "), editor.open("‸\n" + '"' * 9 + "a" * length, "large.py")
    for _ in range(2):
        await assert_refused(large)
    [shown] = editor.client.calls("window/showMessage")
    assert "large.py" in shown["message"]
    assert await small.completed() == "x = 1‸"


@pytest.mark.parametrize("length", [MAX_DOCUMENT_LENGTH, MAX_MESSAGE_BYTES])
async def test_one_that_outgrows_it_is_never_taken_for_what_it_was(editor, length):
    buffer = editor.open("x = ")
    change(buffer, text="a" * length, range={"start": START, "end": START})
    buffer.type("2")
    await assert_refused(buffer)
    change(buffer, text="y = ")
    assert await buffer.ask()


async def test_a_document_at_the_limit_is_served(editor):
    buffer = editor.open("x = ‸\n" + "a" * (MAX_DOCUMENT_LENGTH - 5))
    assert await buffer.ask()


async def test_a_request_over_the_limit_gets_its_error(editor):
    with pytest.raises(ReplyError, match="limit of 128 MB"):
        await editor.client.request(
            "infilld/status", json.dumps({"id": 0}) + "a" * MAX_MESSAGE_BYTES
        )
    assert (await editor.status())["state"] == "ready"


def test_the_command_line_refuses_without_reading(infilld, project):
    with (project / "large.py").open("wb") as file:
        file.truncate(MAX_DOCUMENT_LENGTH + 1)
    done = infilld("complete", "large.py:1:1")
    assert (done.returncode, "limit of 64 MB" in done.stderr) == (1, True)
