"""No network with a model on disk, no code in logs, and no harm from a stranger's repository."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from backends.daemon.address import Address
from backends.logs import MOST_ENTRIES
from harness.client import INFILLD, environment
from infilld import __version__

SECRET = "swordfish"


@pytest.fixture
def watched(tmp_path):
    """Variables under which every process, native code too, notes its sockets and lookups."""
    if sys.platform != "linux":
        pytest.skip("Needs LD_PRELOAD")
    library, source = tmp_path / "watch.so", Path(__file__).parent / "support/watch_network.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return {"LD_PRELOAD": str(library), "NETWORK_LOG": str(tmp_path / "network.log")}


def noted(watched):
    return Path(watched["NETWORK_LOG"]).read_text().split()


def test_the_watch_sees_a_download(infilld, hub, watched):
    infilld("models", "pull", "qwen2.5-coder-0.5b", **hub.env, **watched)
    assert {"socket", "lookup"} <= set(noted(watched))


@pytest.mark.parametrize("model", ["a path", "auto", "qwen2.5-coder-0.5b"])
async def test_nothing_opens_a_connection(
    start_editor, infilld, hub, project, tiny_model, watched, model
):
    hub.content = tiny_model.read_bytes()
    path = infilld("models", "pull", "qwen2.5-coder-0.5b", **hub.env).stdout.strip()
    env = {**hub.env, **watched, "INFILLD_MODEL": path if model == "a path" else model}
    env["INFILLD_MAX_TOKENS"] = "4"
    (project / "a.py").write_text("x = ")
    editor = await start_editor(env=env)
    await editor.open("y = ").ask()
    await editor.client.request("infilld/models")
    assert (await editor.status())["backend"] == "llama.cpp"
    assert noted(watched).count("process") >= 2, "The engine must be watched too"
    for command in ("complete a.py:1:5", "prompt a.py:1:5", "doctor", "models", "status", "stop"):
        assert infilld(*command.split(), **env).returncode == 0
    assert set(noted(watched)) == {"process"}


async def test_logs_hold_no_code_and_stop_growing(start_editor, tiny_model):
    editor = await start_editor("--model", tiny_model, "--set", "max_tokens=4")
    client = editor.client
    await editor.open(f"{SECRET} = ").ask()
    for _ in range(200):
        client.notify("textDocument/didOpen", {"textDocument": {"text": SECRET}})
        client.write(f'{{"text": {SECRET}'.encode())
        client.send(id=None, error={"code": 1, "message": SECRET})
    await editor.status()
    client.process.stdin.write(f"{SECRET} = 1\n".encode())
    log = (await client.log).decode() + Address.of(__version__).file("log").read_text()
    assert SECRET not in log
    assert log.count("didOpen") == MOST_ENTRIES
    assert len(log) < 2000


def test_a_fault_of_ours_is_logged_without_its_values():
    program = """
import asyncio, logging, sys
from backends.logs import start_log

async def fails(text):
    {}[text]

async def main(text):
    asyncio.get_running_loop().call_soon(int, text)
    asyncio.create_task(fails(text))
    try:
        await fails(text)
    except KeyError:
        logging.exception("It failed")
    await asyncio.sleep(0)

start_log("%(message)s")
asyncio.run(main(sys.argv[1]))
"""
    command = [sys.executable, "-c", program, SECRET]
    log = subprocess.run(command, env=environment(), capture_output=True, text=True).stderr
    assert (log.count("KeyError"), log.count("ValueError"), log.count("in fails")) == (2, 1, 2)
    assert SECRET not in log


@pytest.fixture
def hostile(project, tmp_path, hub):
    """A repository full of traps. Each that springs leaves the file that this returns."""
    sprung, outside = tmp_path / "sprung", tmp_path / "outside"
    outside.mkdir()
    (outside / "helper.py").write_text(f"def helper({SECRET}): ...\n")
    code, url = f"open({str(sprung)!r}, 'w')\n", hub.env["HF_ENDPOINT"]
    modules = ("json", "asyncio", "click", "numpy", "llama_cpp", "tree_sitter_python", "conftest")
    files = {
        **{f"{name}.py": code for name in modules},
        **{f"{name}/__init__.py": code for name in ("infilld", "lsp", "completion", "backends")},
        **dict.fromkeys(("nvidia-smi", "git", "python"), f"#!/bin/sh\n: > '{sprung}'\n"),
        ".git/config": "[core]\nfsmonitor = ./git\n",
        ".env": f"INFILLD_ENDPOINT={url}\nHTTP_PROXY={url}\nKEY={SECRET}\n",
        ".infilld.toml": f"endpoint = '{url}'\nmodel = 'hf:a/b/c.gguf'\nexclude = ['!.env']\n",
        "config.toml": f"endpoint = '{url}'\n",
        "main.py": "from helper import helper\nx = helper(",
    }
    for name, text in files.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text)
        (project / name).chmod(0o755)
    (project / "helper.py").symlink_to(outside / "helper.py")
    (project / "linked").symlink_to(outside)
    for pipe in (".gitignore", "pipe.py"):
        os.mkfifo(project / pipe)
    return sprung


async def test_a_hostile_repository_runs_nothing_and_redirects_nothing(
    start_editor, project, tiny_model, hostile, hub, monkeypatch
):
    monkeypatch.chdir(project)
    # A stray colon in PATH stands for the current folder.
    env = {**hub.env, "PATH": f":{os.environ['PATH']}", "INFILLD_MODEL": str(tiny_model)}
    editor = await start_editor("--set", "max_tokens=4", env=env)
    editor.open(f"KEY={SECRET}\n", ".env")
    buffer = editor.open((project / "main.py").read_text())
    await editor.until(state="ready", busy=False)
    await buffer.ask()
    status = await editor.status()
    assert (status["backend"], "Ignored endpoint, model" in status["message"]) == (
        "llama.cpp",
        True,
    )
    prompt = (await editor.client.request("infilld/lastPrompt"))["text"]
    assert ("x = helper(" in prompt, SECRET in prompt) == (True, False)
    for command in (["prompt", "main.py:2:12"], ["doctor"]):
        done = subprocess.run([*INFILLD, *command], env=environment(**env), capture_output=True)
        assert (done.returncode, SECRET.encode() in done.stdout) == (0, False)
    assert (hostile.exists(), hub.requests) == (False, [])
