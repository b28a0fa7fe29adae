"""Next edits from the real server, which needs no model to follow a rename."""

import pytest

from tests.editors.nvim.driver import CARET, Neovim, eventually, serve, with_plugin

pytestmark = pytest.mark.editors

FUNCTION = """\
def area({0}):
    half = {1} / 2
    print("é", {1})
    return half * {1}"""


def test_tab_alone_finishes_a_rename(tmp_path, model_output):
    model_output.write_text("")
    with Neovim(tmp_path, with_plugin(serve("--replay", model_output))) as nvim:
        nvim.edit(FUNCTION.format(f"s{CARET}ize", "size"))
        eventually(lambda: nvim.ask_server("infilld/status")["state"], "ready")
        nvim.type("<Esc>ciwwidth")
        for _ in range(3):
            eventually(nvim.has_next_edit)
            nvim.type("<Tab><Tab>")
        assert nvim.text() == FUNCTION.format("width", "width") + CARET
