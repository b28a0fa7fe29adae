"""The messages of copilot.el 0.9.0, as recorded from Emacs 30."""

import asyncio

import pytest

from harness.client import INFILLD, Client, environment
from harness.editor import Editor

CAPABILITIES = {
    "workspace": {"workspaceFolders": True},
    "textDocument": {"inlineCompletion": {"dynamicRegistration": False}},
    "copilot": {"ipCodeCitation": True, "watchedFiles": False},
}
OPTIONS = {
    "editorInfo": {"name": "Emacs", "version": "30.2"},
    "editorPluginInfo": {"name": "copilot.el", "version": "unknown"},
    "networkProxy": {"host": "127.0.0.1", "port": 80},
}


async def greet(client, project, **capabilities):
    folders = [{"uri": f"{project.as_uri()}/", "name": project.name}]
    params = {"rootUri": folders[0]["uri"], "workspaceFolders": folders}
    params |= {"capabilities": CAPABILITIES | capabilities, "initializationOptions": OPTIONS}
    await client.request("initialize", params)
    client.notify("initialized")
    client.notify("workspace/didChangeConfiguration", {"settings": None})
    added = {"event": {"added": folders, "removed": []}}
    client.notify("workspace/didChangeWorkspaceFolders", added)
    return Editor(client, project)


@pytest.fixture
async def started_as_copilot(model_output):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    command = [*INFILLD, "--stdio", "--replay", model_output]
    client = Client(await asyncio.create_subprocess_exec(*command, **pipes, env=environment()))
    yield client
    await client.close()
    assert await client.log == b""


async def test_sign_in_ghost_text_and_the_next_edit(started_as_copilot, project, model_output):
    client = started_as_copilot
    emacs = await greet(client, project)
    assert (await client.request("signInInitiate", {}))["status"] == "AlreadySignedIn"
    assert (await client.request("checkStatus", {}))["status"] == "OK"

    model_output.write_text("tal_of(<|cursor|>1)")
    buffer = emacs.open('def f(count):\n    a = "😀" + count\n    return a\nx = to')
    client.notify("textDocument/didFocus", {"textDocument": {"uri": buffer.uri}})
    indents = {"tabSize": 4, "insertSpaces": True}
    (item,) = await buffer.ask(invoked=False, formattingOptions=indents)
    assert buffer.text_with(item).endswith("x = total_of(1)")
    client.notify("textDocument/didShowCompletion", {"item": {"command": item["command"]}})
    await client.request("workspace/executeCommand", item["command"])

    buffer.replace(6, 11, "amount")
    (edit,) = (await buffer.ask_next_edit())["edits"]
    assert '"😀" + amount' in buffer.text_with_edit(edit)
    client.notify("textDocument/didShowInlineEdit", {"item": {"command": edit["command"]}})
    accepted = {"command": edit["command"]["command"], "arguments": None}
    client.notify("workspace/executeCommand", accepted)

    await emacs.until(busy=False)
    # It would open the file again, under a garbled name, and leave the caret where it is.
    assert client.calls("window/showDocument") == []
    assert client.calls("window/logMessage") == []
    assert client.calls("didChangeStatus")[-1] == {"kind": "Normal", "busy": False, "message": ""}


async def test_a_download_and_a_failure_reach_the_user(start_client, project, hub):
    hub.content = b"no model"
    client = await start_client("--standalone", "--model", "qwen2.5-coder-0.5b", env=hub.env)
    await greet(client, project)
    assert (await client.expect_call("$/progress"))["value"]["kind"] == "begin"
    assert "not a GGUF file" in (await client.expect_call("window/logMessage"))["message"]
    status = client.calls("didChangeStatus")[-1]
    assert status["kind"] == "Error"
    assert "not a GGUF file" in status["message"]


async def test_a_client_with_windows_of_its_own_gets_each_message_once(
    start_client, project, model_output
):
    model_output.write_text("f(<|cursor|>)")
    client = await start_client("--replay", model_output)
    editor = await greet(client, project, window={"showDocument": {"support": True}})
    editor.configure(max_ms="x")
    assert await editor.open("a = ").completed() == "a = f(‸)"
    assert "max_ms" in (await client.expect_call("window/showMessage"))["message"]
    assert client.calls("window/logMessage") == []
