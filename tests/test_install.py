"""The command works when it is installed away from the checkout."""

import json
import os
import shutil
import subprocess

import pytest

from harness.client import REPOSITORY

pytestmark = pytest.mark.skipif(
    not (shutil.which("uv") and os.environ.get("UV_FIND_LINKS")),
    reason="installing would build llama.cpp again; .ci/run puts its wheel in UV_FIND_LINKS",
)


def wheel(folder):
    subprocess.run(["uv", "build", "-q", "--wheel", "-o", folder, REPOSITORY], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (REPOSITORY / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{REPOSITORY.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_completes_inside_a_project_with_our_package_names(source, tmp_path, project, tiny_model):
    tools = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    install = ["uv", "tool", "install", "-q", source(tmp_path / "dist")]
    subprocess.run(install, env={**os.environ, **tools}, check=True)
    for name in ("lsp", "completion", "backends"):
        (project / f"{name}.py").write_text("raise SystemExit('the project ran')")
    (project / "main.py").write_text("x = ")
    flags = ["--model", tiny_model, "--set", "max_tokens=4", "--json"]
    done = subprocess.run(
        [tmp_path / "bin" / "infilld", "complete", "main.py:1:5", *flags],
        cwd=project,
        env={**os.environ, "PYTHONPATH": str(project)},
        capture_output=True,
        text=True,
    )
    assert done.stderr == ""
    assert json.loads(done.stdout)["prompt_tokens"] > 0
