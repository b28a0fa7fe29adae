"""Fixtures that run the real command."""

import subprocess

import pytest

from harness.client import INFILLD, PATIENCE_S, Client, environment
from harness.editor import Editor


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "project"
    (root / ".git").mkdir(parents=True)
    return root


@pytest.fixture
def model_output(tmp_path):
    """The file that `--replay` reads."""
    path = tmp_path / "output.txt"
    path.write_text("")
    return path


@pytest.fixture
async def start_client():
    clients = []

    async def start(*flags, env=None):
        clients.append(await Client.start(*flags, env=env))
        return clients[-1]

    yield start
    for client in clients:
        await client.close()
        assert b"Traceback" not in await client.log


@pytest.fixture
def start_editor(start_client, project):
    async def start(*flags, encoding="utf-16", options=None, env=None, **capabilities):
        editor = Editor(await start_client(*flags, env=env), project, encoding)
        return await editor.initialize(options, **capabilities)

    return start


@pytest.fixture
async def editor(start_editor, model_output):
    return await start_editor("--replay", model_output)


@pytest.fixture
def infilld(project):
    def run(*arguments, **env):
        return subprocess.run(
            [*INFILLD, *map(str, arguments)],
            cwd=project,
            env=environment(**env),
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_S,
        )

    return run
