import asyncio

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from harness.client import INFILLD, ReplyError, environment

REQUEST_CANCELLED = -32800


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_text_and_caret_in_every_form(start_editor, model_output, encoding):
    editor = await start_editor("--replay", model_output, encoding=encoding)
    assert editor.offered["positionEncoding"] == encoding
    cases = [
        ("é😀 = f(‸)\n", "'😀<|cursor|>', 1)", "é😀 = f('😀‸', 1)\n"),
        ("a\r\nif 漢:‸\r\n", "\n  g('😀<|cursor|>')", "a\r\nif 漢:\r\n  g('😀‸')\r\n"),
        ("s = ‸", "'${a}\\n<|cursor|>$0'<|file_sep|>b.py", "s = '${a}\\n‸$0'"),
        ("a\f\u2028b\nx = ‸", "1", "a\f\u2028b\nx = 1‸"),
    ]
    for form in ("command", "snippet"):
        editor.configure(caret=form, multiline="always")
        for before, model_says, after in cases:
            model_output.write_text(model_says)
            assert await editor.open(before).completed() == after


async def test_caret_none_sends_plain_text(editor, model_output):
    editor.configure(caret="none")
    model_output.write_text("f(<|cursor|>)")
    assert await editor.open("x = ‸").completed() == "x = f()‸"


async def test_a_snippet_starts_its_line_and_only_carries_a_caret(editor, model_output):
    editor.configure(caret="snippet")
    buffer = editor.open("  x = ‸")
    model_output.write_text("f(<|cursor|>)")
    [item] = await buffer.ask()
    assert item["insertText"] == {"kind": "snippet", "value": "  x = f($0)"}
    assert item["range"]["start"] == {"line": 0, "character": 0}
    model_output.write_text("f()")
    assert (await buffer.ask())[0]["insertText"] == "f()"


async def test_a_snippet_gives_way_where_its_indentation_would_change(editor, model_output):
    editor.configure(caret="snippet")
    model_output.write_text("f(<|cursor|>)")
    [item] = await editor.open("\tx = ‸").ask(
        formattingOptions={"tabSize": 4, "insertSpaces": True}
    )
    assert item["insertText"] == "f()"
    assert item["command"]["arguments"][1:] == [0, 7]


async def test_extends_the_entry_selected_in_the_suggest_list(editor, model_output):
    model_output.write_text("(<|cursor|>)")
    buffer = editor.open("os.get‸\n")
    word = {"start": buffer.position(3), "end": buffer.position(6)}
    selected = {"selectedCompletionInfo": {"range": word, "text": "getenv"}}
    assert await buffer.completed(context=selected) == "os.getenv(‸)\n"


async def test_no_suggestion_is_an_empty_list(editor, model_output):
    buffer = editor.open("x = ‸")
    assert await buffer.ask() == []
    model_output.write_text("1")
    buffer.close()
    assert await buffer.ask() == []


async def test_inside_a_word_only_when_asked(editor, model_output):
    model_output.write_text("new_")
    buffer = editor.open("x = ‸name")
    assert await buffer.ask(invoked=False) == []
    assert await buffer.completed() == "x = new_‸name"


@pytest.mark.parametrize("uri", ["untitled:Untitled-1", "file://", "file:///c%3A/a%20b/é.py"])
async def test_buffers_without_a_file_here(editor, model_output, uri):
    model_output.write_text("1")
    assert await editor.open("x = ‸", uri).completed() == "x = 1‸"


@pytest.mark.parametrize("interruption", ["request", "cancel", "edit"])
async def test_an_overtaken_request_gets_an_error(editor, model_output, interruption):
    editor.configure(debounce_ms=60_000)
    model_output.write_text("1")
    buffer = editor.open("x = ‸")
    overtaken = buffer.ask(invoked=False)
    if interruption == "request":
        assert await buffer.ask()
    elif interruption == "cancel":
        editor.client.notify("$/cancelRequest", {"id": overtaken.id})
    else:
        buffer.type("2")
    with pytest.raises(ReplyError) as refusal:
        await overtaken
    assert refusal.value.code == REQUEST_CANCELLED


async def test_a_typed_client_reads_our_messages(project, model_output):
    model_output.write_text("1")
    client, uri = LanguageClient("test", "1"), (project / "a.py").as_uri()
    await client.start_io(
        *INFILLD, "serve", "--stdio", f"--replay={model_output}", env=environment()
    )
    result = await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    assert result.capabilities.inline_completion_provider is not None
    opened = types.TextDocumentItem(uri, "python", 1, "x = ")
    client.text_document_did_open(types.DidOpenTextDocumentParams(opened))
    [item] = await client.text_document_inline_completion_async(
        types.InlineCompletionParams(
            context=types.InlineCompletionContext(types.InlineCompletionTriggerKind.Invoked),
            text_document=types.TextDocumentIdentifier(uri),
            position=types.Position(0, 4),
        )
    )
    assert item.insert_text == "1"
    await client.shutdown_async(None)
    client.exit(None)
    await asyncio.wait_for(client.stop(), 60)
