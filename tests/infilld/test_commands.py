import json
import subprocess
import sys

import pytest

from harness.client import REPOSITORY, environment


@pytest.fixture
def complete(infilld, project, model_output):
    def run(content, place, model_says, *flags):
        (project / "main.py").write_bytes(content)
        model_output.write_text(model_says)
        return infilld("complete", f"main.py:{place}", "--replay", model_output, *flags)

    return run


def test_prints_the_suggestion_alone(complete):
    done = complete(b"x = \n", "1:5", "1<|file_sep|>y")
    assert (done.returncode, done.stdout, done.stderr) == (0, "1\n", "")


def test_no_suggestion_is_no_failure(complete):
    done = complete(b"x = \n", "1:5", "", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["text"], result["document"]) == (0, None, "x = \n")


def test_json_has_the_document_with_its_own_line_ends(complete):
    done = complete("# 😀\r\nif é:\r\n".encode(), "2:6", "\n    f(<|cursor|>)", "--json")
    result = json.loads(done.stdout)
    assert result["text"] == "\n    f()"
    assert result["document"] == "# 😀\r\nif é:\r\n    f()\r\n"
    assert result["document"][result["caret"] :] == ")\r\n"
    assert {"backend", "finish_reason", "prompt_tokens", "cached_tokens", "ms"} <= result.keys()


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        (["main.py"], 2, "FILE:LINE:COL"),
        (["main.py:0:1"], 2, "counting from 1"),
        (["main.py:3:1"], 2, "from 1 to 2"),
        (["main.py:1:9"], 2, "from 1 to 5"),
        (["gone.py:1:1"], 1, "gone.py"),
        ([".git:1:1"], 1, "not a regular file"),
        (["main.py:1:1", "--set", "max_token=3"], 2, "Did you mean max_tokens?"),
        (["main.py:1:1", "--set", "suffix_share=2"], 2, "from 0 to 1"),
        (["main.py:1:1", "--set", "caret"], 2, "KEY=VALUE"),
        (["main.py:1:1", "--modle", "x"], 2, "--model"),
        (["main.py:1:1", "--standalone", "--model", "gone.gguf"], 1, "gone.gguf"),
        (["main.py:1:1", "--standalone", "--model", "main.py"], 1, "GGUF"),
        (["main.py:1:1", "--replay", "gone.txt"], 1, "gone.txt"),
    ],
)
def test_a_mistake_gets_one_line(infilld, project, arguments, status, says):
    (project / "main.py").write_text("x = \n")
    done = infilld("complete", *arguments)
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (status, "")
    assert says in line


def test_serve_refuses_a_wrong_flag_at_once(infilld):
    done = infilld("serve", "--set", "threads=0")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


def test_prompt_tells_markers_from_text_that_spells_them(infilld, project, tiny_model):
    (project / "main.py").write_text("a = '<|fim_suffix|>'\nb = \nc = 3\n")
    flags = ("prompt", "main.py:2:5", "--standalone", "--model", tiny_model)
    assert infilld(*flags).stdout.endswith(
        "⟦<|fim_prefix|>⟧a = '<|fim_suffix|>'\n⟦<|fim_suffix|>⟧\nc = 3\n⟦<|fim_middle|>⟧b = \n"
    )
    result = json.loads(infilld(*flags, "--json").stdout)
    assert "main.py\n<|fim_prefix|>a = " in result["text"]
    assert len(result["tokens"]) > 10


def test_a_project_cannot_replace_our_imports(project, model_output):
    for name in ("lsp", "completion", "backends", "click", "json"):
        (project / name).mkdir()
        (project / name / "__init__.py").write_text("raise SystemExit('the project ran')")
    (project / "main.py").write_text("x = ")
    model_output.write_text("1")
    # As an installed copy is found: after PYTHONPATH.
    launch = (
        f"import sys; sys.path.append({str(REPOSITORY)!r}); import infilld.__main__ as m; m.main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", launch, "complete", "main.py:1:5", "--replay", model_output],
        cwd=project,
        env=environment(PYTHONPATH=str(project)),
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("1\n", "")
