"""The shared engine, with real processes."""

import asyncio
import json
import os
import signal
import socket
import stat
import sys
from pathlib import Path

import psutil
import pytest

from backends.daemon.address import Address
from backends.daemon.control import engine_status
from harness.backend import python_file
from harness.client import eventually
from infilld import __version__

FLAGS = ("--set", "max_tokens=6", "--set", "context_tokens=512", "--set", "threads=1")


@pytest.fixture
def address():
    return Address.of(__version__)


@pytest.fixture
def window(start_editor, tiny_model):
    return lambda *flags, **how: start_editor("--model", tiny_model, *FLAGS, *flags, **how)


def engines(address):
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if str(address.file("sock")) in (process.info["cmdline"] or ())
    ]


async def test_three_windows_share_one_model_and_keep_their_state(window, address):
    editors = await asyncio.gather(window(), window(), window())
    texts = [f"{python_file(40 + 10 * n)}value_{n} = ‸\n" for n in range(3)]
    buffers = [editor.open(text) for editor, text in zip(editors, texts, strict=True)]
    answers = await asyncio.gather(*(buffer.ask() for buffer in buffers))

    status = await engine_status(address)
    assert [process.pid for process in engines(address)] == [status.pid]
    assert (status.clients, [model.clients for model in status.models]) == (3, [3])
    assert stat.S_IMODE(address.file("sock").stat().st_mode) == 0o600
    assert psutil.Process(status.pid).net_connections("inet") == []

    assert answers == [await buffer.ask() for buffer in buffers]
    assert len({json.dumps(answer[0]["insertText"]) for answer in answers}) > 1
    for key in "é漢":
        for buffer in buffers:
            buffer.type(key)
            await buffer.ask()
            cost = (await buffer.editor.status())["last_request"]
            assert cost["prompt_tokens"] - cost["cached_tokens"] <= 5 < 100 < cost["cached_tokens"]


async def test_other_load_settings_get_their_own_copy(window, address):
    for editor in await asyncio.gather(window(), window("--set", "threads=2")):
        await editor.until(state="ready")
    assert len((await engine_status(address)).models) == 2


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGABRT])
async def test_a_killed_engine_is_started_again(window, address, death):
    editor = await window()
    buffer = editor.open("x = ‸\n")
    before = await buffer.ask()
    [engine] = engines(address)
    engine.send_signal(death)
    await editor.client.expect(lambda message: "restarting" in json.dumps(message))
    await editor.until(state="ready")
    assert await buffer.ask() == before
    assert (await engine_status(address)).pid != engine.pid


async def test_an_engine_that_keeps_crashing_is_reported_and_then_tried_again(window, address):
    editor = await window()
    for _ in range(4):
        await editor.until(state="ready")
        since = len(editor.client.received)
        engines(address)[0].kill()
        await editor.client.expect(lambda message: "crash" in json.dumps(message), since)
    assert "keeps crashing" in (await editor.until(state="error"))["message"]
    buffer = editor.open("x = ‸\n")

    async def answers():
        return await buffer.ask()

    await eventually(answers)
    assert (await editor.status())["state"] == "ready"


async def test_a_stale_socket_in_a_deep_folder(window, monkeypatch, tmp_path):
    monkeypatch.setenv("INFILLD_RUNTIME_DIR", str(tmp_path / ("deep" * 30)))
    address = Address.of(__version__)
    address.secure()
    address.listen().close()
    assert await (await window()).open("x = ‸\n").ask()


async def test_refuses_a_folder_that_others_can_write_to(window, address):
    address.folder.chmod(0o777)
    editor = await window()
    assert "Other users" in (await editor.until(state="error"))["message"]


async def test_an_idle_model_is_unloaded_and_returns(window, address, tiny_model):
    editor = await window("--set", "idle_unload_s=0.5")
    buffer = editor.open("x = ‸\n")
    before = await buffer.ask()
    await editor.until(message="The model is unloaded until needed.")
    status = await engine_status(address)
    assert status.models == ()
    assert str(tiny_model) not in Path(f"/proc/{status.pid}/maps").read_text()
    assert await buffer.ask() == before


async def test_cancelled_requests_do_not_abort_the_load(window):
    editor = await window()
    buffer = editor.open("x = ‸\n")
    while (await editor.status())["state"] == "loading":
        request = buffer.ask()
        await asyncio.sleep(0.01)
        editor.client.notify("$/cancelRequest", {"id": request.id})
        await asyncio.gather(request, return_exceptions=True)
    states = [status["state"] for status in editor.client.calls("infilld/didChangeStatus")]
    assert states == sorted(states)
    assert states[-1] == "ready"


async def test_nothing_is_left_when_the_editor_dies_during_the_load(
    start_client, tiny_model, address
):
    sleeper = await asyncio.create_subprocess_exec(sys.executable, "-c", "input()", stdin=-1)
    client = await start_client("--model", tiny_model)
    await client.request("initialize", {"processId": sleeper.pid, "capabilities": {}})
    [engine] = await eventually(lambda: engines(address))
    engine.suspend()  # So that the load cannot end first.
    sleeper.kill()
    await sleeper.wait()
    await client.process.wait()
    engine.resume()
    await eventually(lambda: not engines(address))
    assert not address.file("sock").exists()


async def test_status_and_stop(window, infilld, address, tiny_model):
    stopped = {"running": False, "pid": None, "clients": 0, "models": []}
    assert json.loads(infilld("status", "--json").stdout) == stopped
    editor = await window()
    await editor.until(state="ready")
    running = json.loads(infilld("status", "--json").stdout)
    assert (running["running"], running["clients"]) == (True, 1)
    assert running["models"][0]["path"] == str(tiny_model)

    assert infilld("stop").returncode == 0
    assert json.loads(infilld("status", "--json").stdout) == stopped
    assert await editor.open("x = ‸\n").ask()


@pytest.mark.parametrize(
    "line",
    [b"\xff", b"[]", b'{"is": "Path"}', b'{"is": "Call", "id": [], "operation": "generate"}'],
)
async def test_a_malformed_message_ends_only_its_connection(window, address, line):
    editor = await window()
    await editor.until(state="ready")
    before = await engine_status(address)
    with socket.socket(socket.AF_UNIX) as stranger:
        stranger.connect(os.fspath(address.file("sock")))
        stranger.sendall(line + b"\n")
        assert stranger.recv(1) == b""
    assert await engine_status(address) == before
