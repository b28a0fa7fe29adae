import pytest

from harness.backend import python_file

TEXT = f"{python_file(200)}‸\n{python_file(100)}"


@pytest.fixture
async def editor(start_editor, tiny_model):
    editor = await start_editor(
        "--model", tiny_model, options={"max_tokens": 4, "min_confidence": 0}
    )
    await editor.until(state="ready")
    return editor


async def unread_tokens(buffer):
    await buffer.ask(invoked=True)
    cost = (await buffer.editor.status())["last_request"]
    return cost["prompt_tokens"] - cost["cached_tokens"]


async def rest_in(editor, text, name="main.py"):
    buffer = editor.open(text, name)
    editor.client.notify("infilld/didFocus", buffer.place)
    await editor.until(busy=False)
    return buffer


async def test_the_prompt_is_read_while_the_caret_rests_and_kept_after_a_switch(editor):
    editor.configure(cross_file=False)
    first = await rest_in(editor, TEXT)
    second = await rest_in(editor, f"# Another\n{TEXT}", "other.py")
    assert (await unread_tokens(second), await unread_tokens(first)) == (0, 0)


async def test_a_short_file_is_read_when_it_opens(editor):
    buffer = editor.open(python_file(40))
    await editor.until(busy=False)
    assert await unread_tokens(buffer) == 0


async def test_a_paused_editor_does_no_work(editor):
    editor.client.notify("infilld/didChangePause", {"all": True})
    assert await unread_tokens(await rest_in(editor, TEXT)) > 500


async def test_idle_work_ends(editor):
    await editor.open(TEXT).ask(invoked=False)
    assert (await editor.until(busy=False))["last_request"]["generated_tokens"] > 0
