"""Damaged messages of every kind that the server knows."""

import asyncio
import io
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.client import PATIENCE_S, ReplyError
from lsp.rpc.transport import BrokenFrameError, read_messages
from tests.support.mutation import FUZZ, mutated

INTERNAL_ERROR = -32603


def sound_messages(root):
    """Notifications, then requests."""
    uri, cell, book = (root / "a.py").as_uri(), "cell:a#1", (root / "a.ipynb").as_uri()
    at = {"line": 1, "character": 4}
    span = {"start": at, "end": {"line": 1, "character": 6}}
    item = {"uri": uri, "languageId": "python", "version": 1, "text": "def f():\r\n    g(😀)\n"}
    place = {"textDocument": {"uri": uri}, "position": at}
    edits, cells = [{"range": span, "text": "h\n"}], [{"kind": 2, "document": cell}]
    folder = {"uri": root.as_uri(), "name": "a"}
    structure = {
        "array": {"start": 0, "deleteCount": 1, "cells": cells},
        "didClose": [{"uri": cell}],
        "didOpen": [{**item, "uri": cell}],
    }
    content = [{"document": {"uri": cell, "version": 2}, "changes": edits}]
    settings = {"max_tokens": 9, "exclude": ["*.c"], "context_tokens": 99, "caret": "snippet"}
    notifications = {
        "textDocument/didOpen": {"textDocument": item},
        "textDocument/didChange": {
            "textDocument": {"uri": uri, "version": 2},
            "contentChanges": [{"text": item["text"]}, *edits],
        },
        "textDocument/didClose": {"textDocument": {"uri": cell}},
        "notebookDocument/didOpen": {
            "notebookDocument": {"uri": book, "notebookType": "", "version": 1, "cells": cells},
            "cellTextDocuments": [{**item, "uri": cell}],
        },
        "notebookDocument/didChange": {
            "notebookDocument": {"uri": book, "version": 2},
            "change": {"cells": {"structure": structure, "textContent": content}},
        },
        "notebookDocument/didClose": {"notebookDocument": {"uri": book}, "cellTextDocuments": []},
        "workspace/didChangeWorkspaceFolders": {"event": {"added": [], "removed": [folder]}},
        "workspace/didChangeConfiguration": {"settings": {"infilld": settings}},
        "infilld/didFocus": place,
        "infilld/didChangePause": {"all": False, "languages": ["c"]},
        "$/cancelRequest": {"id": 1},
    }
    requests = {
        "textDocument/inlineCompletion": {
            **place,
            "context": {"triggerKind": 1, "selectedCompletionInfo": {"range": span, "text": "gg"}},
            "formattingOptions": {"tabSize": 4, "insertSpaces": False},
        },
        "textDocument/completion": {**place, "textDocument": {"uri": cell}},
        "workspace/executeCommand": {"command": "infilld.placeCaret", "arguments": [uri, 1, 2]},
        "infilld/lastPrompt": None,
    }
    return notifications, requests


async def outcome(reply):
    try:
        await asyncio.wait_for(reply, PATIENCE_S)
    except ReplyError as error:
        return error.code


@pytest.mark.parametrize("seed", range(FUZZ))
async def test_every_request_gets_one_reply_and_nothing_fails_inside(
    start_editor, model_output, project, seed
):
    model_output.write_text("x(<|cursor|>)\n\ty")
    # A damaged URI may name any folder, which must not be indexed.
    editor = await start_editor("--replay", model_output, "--set", "cross_file=false")
    client, rng = editor.client, random.Random(seed)
    notifications, requests = sound_messages(project)
    for _ in range(1500):
        method, params = rng.choice([*notifications.items(), *requests.items()])
        params = mutated(params, rng) if rng.random() < 0.7 else params
        if method in notifications:
            client.notify(method, params)
        else:
            assert await outcome(client.request(method, params)) != INTERNAL_ERROR, params
    editor.configure()
    assert await editor.open("z = ", "fresh.py").ask()


def framed(body):
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def messages_in(data, buffer_size=8192):
    return read_messages(io.BufferedReader(io.BytesIO(data), buffer_size))


bodies = st.lists(
    st.lists(st.sampled_from(["é", "\r\n", "Content-Length: 2\r\n\r\n", '"']))
    .map("".join)
    .map(lambda text: json.dumps([text], ensure_ascii=False, indent=1).encode()),
    min_size=2,
    max_size=4,
)


@given(bodies, st.integers(1, 50))
def test_frames_are_read_whatever_they_spell(sent, buffer_size):
    assert list(messages_in(b"".join(map(framed, sent)), buffer_size)) == sent


@given(bodies, st.integers(-9, 200).filter(bool), st.integers(1, 50))
def test_a_wrong_length_never_swallows_a_message_in_silence(sent, error, buffer_size):
    first = b"Content-Length: %d\r\n\r\n%b" % (len(sent[0]) + error, sent[0])
    with pytest.raises(BrokenFrameError):
        list(messages_in(first + b"".join(map(framed, sent[1:])), buffer_size))
