"""Nothing that a prompt or a cached suggestion rests on goes stale."""

import pytest

MAIN = "from billing import Invoice\n\nInvoice()."
BILLING = "class Invoice:\n    def add_surcharge(self, amount): ...\n"


@pytest.fixture(autouse=True)
def _model_says(model_output):
    model_output.write_text("add()")


async def prompt_after_a_rest(buffer, *, invoked=False):
    buffer.client.notify("infilld/didFocus", buffer.place)
    await buffer.editor.until(busy=False)
    await buffer.ask(invoked=invoked)
    await buffer.editor.until(busy=False)
    return (await buffer.client.request("infilld/lastPrompt"))["text"]


@pytest.mark.parametrize("invoked", [False, True])
@pytest.mark.parametrize("old", ["surcharge", "amount"])
async def test_a_rename_in_another_open_file_shows_at_once(editor, old, invoked):
    billing, main = editor.open(BILLING, "billing.py"), editor.open(MAIN)
    assert old in await prompt_after_a_rest(main)
    billing.replace(BILLING.index(old), BILLING.index(old) + len(old), "renamed")
    await main.ask(invoked=invoked)
    assert not (await editor.status())["last_request"]["from_memory"]
    prompt = (await editor.client.request("infilld/lastPrompt"))["text"]
    assert (old in prompt, "renamed" in prompt) == (False, True)


async def test_a_new_module_is_context_once_the_editor_reports_it(
    start_editor, model_output, project
):
    watching = {"didChangeWatchedFiles": {"dynamicRegistration": True}}
    editor = await start_editor("--replay", model_output, workspace=watching)
    [wanted] = (await editor.client.expect_call("client/registerCapability"))["registrations"]
    main = editor.open(MAIN)
    assert "surcharge" not in await prompt_after_a_rest(main)
    (project / "billing.py").write_text(BILLING)
    created = {"uri": (project / "billing.py").as_uri(), "type": 1}
    editor.client.notify(wanted["method"], {"changes": [created]})
    main.type("z")
    assert "surcharge" in await prompt_after_a_rest(main)


async def test_a_new_module_is_context_for_a_request_by_hand(editor, project):
    main = editor.open("")
    for key in MAIN:
        main.type(key)
        await main.ask(invoked=False)
    (project / "billing.py").write_text(BILLING)
    await main.ask(invoked=True)
    assert "surcharge" in (await editor.client.request("infilld/lastPrompt"))["text"]


async def test_replay_goes_through_the_cache_until_its_file_changes(editor, model_output):
    buffer = editor.open("x = ")
    await buffer.ask(invoked=False)
    buffer.type("a")
    assert (await buffer.ask(invoked=False))[0]["insertText"] == "dd()"
    assert (await editor.status())["last_request"]["from_memory"]
    model_output.write_text("ll()")
    assert (await buffer.ask(invoked=False))[0]["insertText"] == "ll()"


async def test_a_change_of_backend_settings_keeps_the_index(editor, project):
    (project / "billing.py").write_text(BILLING)
    main = editor.open(MAIN)
    await prompt_after_a_rest(main)
    editor.configure(idle_unload_s=123)
    main.type("z")
    assert "surcharge" in await prompt_after_a_rest(main)
