"""The status is true, with the real server."""

import pytest

from tests.editors.nvim.driver import Neovim, eventually, serve, with_plugin

pytestmark = pytest.mark.editors


@pytest.fixture
def nvim(tmp_path, model_output):
    model_output.write_text("")
    init = with_plugin(serve("--replay", model_output), 'settings = { exclude = { "private.py" } }')
    with Neovim(tmp_path, init) as nvim:
        yield nvim


def configure(nvim, **settings):
    nvim.lua("require('infilld').setup({ settings = ... })", settings)


def status_says(nvim, words, expected=True):
    eventually(lambda: words in nvim.status(), expected)


def test_the_note_follows_the_file_and_the_settings(nvim, model_output):
    for name, has_note in [("private.py", True), ("main.py", False), ("private.py", True)]:
        nvim.command(f"edit {name}")
        status_says(nvim, "gets no suggestions", has_note)
    configure(nvim, exclude=["other.py"])
    status_says(nvim, "infilld: " + model_output.name)
    nvim.ask_server("infilld/status")
    assert "gets no suggestions" not in nvim.status()
    configure(nvim, auto_trigger=False)
    status_says(nvim, ", by hand.")


def test_it_says_why_nothing_appeared_until_something_does(nvim, model_output):
    nvim.edit("x = ‸word")
    status_says(nvim, "(skipped): A word follows the cursor")
    nvim.type("<End>.")
    status_says(nvim, "(stop): The model had nothing to add")
    model_output.write_text("pper()")
    nvim.type("u")
    nvim.await_suggestion()
    assert "Last request" not in nvim.status()


def test_a_missing_model_names_the_plugins_fix(tmp_path):
    init = with_plugin(serve(), f"settings = {{ model = [==[{tmp_path}/missing.gguf]==] }}")
    with Neovim(tmp_path, init) as nvim:
        nvim.edit("x = ‸")
        nvim.is_told(":Infilld model")
        assert "--model" not in nvim.status()
