import pytest

from harness.editor import Editor


async def last_prompt(editor):
    return (await editor.client.request("infilld/lastPrompt"))["text"]


@pytest.fixture
async def menu_editor(start_client, project, model_output):
    menu = {"completion": {"completionItem": {"snippetSupport": True}}}
    editor = Editor(await start_client("--replay", model_output), project)
    return await editor.initialize(textDocument=menu)


async def test_a_menu_entry_starts_with_the_word_being_typed(menu_editor, model_output):
    assert "completionProvider" in menu_editor.offered
    model_output.write_text("nt('$<|cursor|>')")
    buffer = menu_editor.open("😀; pri‸\n")
    [entry] = (await buffer.client.request("textDocument/completion", buffer.place))["items"]
    assert entry["label"] == entry["filterText"] == "print('$')"
    assert entry["textEdit"] == {
        "range": {"start": {"line": 0, "character": 4}, "end": {"line": 0, "character": 7}},
        "newText": "print('\\$$0')",
    }


async def test_an_inline_client_is_offered_no_menu(editor):
    assert "completionProvider" not in editor.offered


@pytest.mark.parametrize("pause", [{"all": True}, {"languages": ["python"]}])
async def test_a_pause_stops_automatic_requests(editor, model_output, pause):
    model_output.write_text("1")
    editor.client.notify("infilld/didChangePause", pause)
    buffer = editor.open("x = ‸")
    assert await buffer.ask(invoked=False) == []
    assert await buffer.ask(invoked=True)
    editor.client.notify("infilld/didChangePause", {"all": False, "languages": ["lua"]})
    assert await buffer.ask(invoked=False)


async def test_the_status_says_why_a_file_gets_nothing(editor):
    editor.configure(exclude=["gen/"])
    await editor.open("x", "gen/a.py").ask()
    assert "gen/a.py gets no suggestions" in (await editor.status())["message"]
    await editor.open("x").ask()
    assert (await editor.status())["message"] == ""


async def test_lists_the_presets(editor):
    listings = await editor.client.request("infilld/models")
    assert listings[0].keys() == {"name", "gigabytes", "licence", "downloaded", "current"}


async def test_a_notebooks_other_cells_are_context(editor, project):
    def cell(name, language, text):
        return {"uri": f"cell:{name}", "languageId": language, "version": 1, "text": text}

    def entry(document):
        return {"kind": 2, "document": document["uri"]}

    cells = [cell(0, "python", "a = 1"), cell(1, "markdown", "# Title"), cell(2, "python", "b = ")]
    notebook = {"uri": (project / "n.ipynb").as_uri(), "version": 1}
    opened = {**notebook, "notebookType": "jupyter-notebook", "cells": list(map(entry, cells))}
    editor.client.notify(
        "notebookDocument/didOpen", {"notebookDocument": opened, "cellTextDocuments": cells}
    )
    added = cell(3, "python", "print(b)")
    structure = {
        "array": {"start": 3, "deleteCount": 0, "cells": [entry(added)]},
        "didOpen": [added],
    }
    edit = {"document": {"uri": "cell:0", "version": 2}, "changes": [{"text": "a = 2"}]}
    change = {"cells": {"structure": structure, "textContent": [edit]}}
    editor.client.notify(
        "notebookDocument/didChange", {"notebookDocument": notebook, "change": change}
    )
    assert await editor.client.request("infilld/lastPrompt") is None
    await editor.client.request(
        "textDocument/inlineCompletion",
        {
            "textDocument": {"uri": "cell:2"},
            "position": {"line": 0, "character": 4},
            "context": {"triggerKind": 1},
        },
    )
    assert (await last_prompt(editor)).endswith(
        "n.ipynb\n⟦<|fim_prefix|>⟧a = 2\n\n⟦<|fim_suffix|>⟧\n\nprint(b)⟦<|fim_middle|>⟧b = "
    )
