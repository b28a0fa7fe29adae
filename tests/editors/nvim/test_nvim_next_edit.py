"""Next edits, which a scripted server offers."""

import pytest

from tests.editors.nvim.driver import CARET, Neovim, eventually, with_plugin
from tests.editors.nvim.scripted import INLINE, NEXT_EDIT, PUPPET, Server

pytestmark = pytest.mark.editors

SHOWN, DISMISSED = "textDocument/didShowInlineEdit", "infilld/didDismissInlineEdit"
CHANGED, ACCEPTED = "textDocument/didChange", "workspace/executeCommand"


@pytest.fixture
def offered(nvim, server):
    """The user has made `n` into `n2` in the first line, and is still in Insert mode."""
    nvim.edit("n‸ = 1\nn += 1\né(n)")
    nvim.type("2")
    return server.offer_edit((1, 0), (1, 1), "n2")


def lines(nvim):
    return nvim.text().replace(CARET, "")


@pytest.mark.parametrize("mode_key", ["", "<Esc>"], ids=["insert", "normal"])
def test_tab_jumps_and_applies_and_each_undo_takes_back_one_edit(nvim, server, offered, mode_key):
    assert nvim.screen() == "n2 = 1\nnn2 += 1 <Tab>: jump\né(n)"
    nvim.type(mode_key + "<Tab>")
    assert nvim.screen() == "n2 = 1\nnn2 += 1 <Tab>: apply\né(n)"
    nvim.type("<Tab>")
    change, accepted, asked = server.received(CHANGED, ACCEPTED, NEXT_EDIT)[-3:]
    assert accepted["params"] == {"command": "infilld.didAcceptInlineEdit", "arguments": [7]}
    assert asked["params"]["textDocument"] == change["params"]["textDocument"]
    second = server.offer_edit((2, 3), (2, 4), "n2")
    nvim.type("<Tab><Tab>" + ("i" if mode_key else "") + "!")
    assert nvim.text() == "n2 = 1\nn2 += 1\né(n2!‸)"
    assert server.params(SHOWN) == [{"item": offered}, {"item": second}]
    assert server.params(INLINE)[-2]["position"]["line"] == 0, "Ghost text would take Tab."
    for text in ["n2 += 1\né(n2)", "n2 += 1\né(n)", "n += 1\né(n)"]:
        nvim.type("<Esc>u")
        assert lines(nvim) == f"n2 = 1\n{text}"


class TestShapes:
    @pytest.fixture(scope="class")
    @staticmethod
    def shared(tmp_path_factory):
        with Neovim(tmp_path_factory.mktemp("nvim"), with_plugin(PUPPET)) as nvim:
            yield nvim

    @pytest.mark.parametrize(
        ("start", "end", "text", "screen", "applied"),
        [
            ((1, 3), (1, 3), ", e", "a!\nc d, e <Tab>: apply", "a!\nc d, e‸"),
            ((1, 1), (1, 3), "", "a!\nc d <Tab>: apply", "a!\nc‸"),
            ((0, 1), (1, 1), "b", "a! <Tab>: apply\ncb d", "ab‸ d"),
            ((1, 1), (1, 2), "(\n\t", "a!\nc d <Tab>: apply\nc(\n        d", "a!\nc(\n\t‸d"),
            ((0, 0), (0, 0), "x\ny\n", "x\ny\na! <Tab>: apply\nc d", "x\ny‸\na!\nc d"),
            ((1, 0), (1, 0), "x\n", "a! <Tab>: apply\nx\nc d", "a!\nx‸\nc d"),
            ((2, 0), (2, 0), "x\n", "a!\nc d <Tab>: apply\nx", "a!\nc d\nx‸"),
            ((0, 0), (1, 0), "", "a! <Tab>: apply\nc d", "‸c d"),
            ((1, 0), (2, 0), "", "a!\nc d <Tab>: apply", "‸a!"),
            ((1, 2), (2, 0), "e\n", "a!\nc de <Tab>: apply", "a!\nc e‸"),
        ],
    )
    def test_it_is_drawn_and_applied(self, shared, start, end, text, screen, applied):
        nvim, server = shared, Server(shared)
        nvim.reset()
        server.report()
        nvim.edit("a‸\nc d", "notes.txt")
        nvim.type("!")
        server.offer_edit(start, end, text)
        if "jump" in nvim.screen():
            nvim.type("<Tab>")
        assert nvim.screen() == screen
        nvim.type("<Tab>")
        assert nvim.text() == applied


def test_a_hint_leads_to_an_edit_that_is_off_screen_and_folded(nvim, server):
    nvim.edit("n‸\n" + "\n" * 98 + "f(n)\ng()")
    nvim.type("2<Esc>:100,101fold<CR>gg")
    server.offer_edit((99, 2), (99, 3), "n2")
    assert nvim.screen().startswith("n2 <Tab>: edit in line 100\n")
    nvim.type("<Tab><Tab>")
    assert nvim.api.current.line == "f(n2)"
    nvim.type("<C-O>")
    assert nvim.api.current.line == "n2"
    nvim.type("<C-I>")
    assert nvim.api.current.line == "f(n2)"


def open_other_file(nvim, server):
    nvim.edit("‸f(n)", "other.py")
    nvim.type("<Esc>")
    eventually(lambda: "other.py" in str(server.params("textDocument/didOpen")))
    opened = server.params("textDocument/didOpen")[-1]["textDocument"]
    return {"uri": opened["uri"], "version": opened["version"]}


def test_a_hint_leads_to_an_edit_in_another_file(nvim, server):
    other = open_other_file(nvim, server)
    nvim.command("set nohidden | setlocal bufhidden=hide")
    nvim.edit("n‸")
    nvim.type("2")
    server.offer_edit((0, 2), (0, 3), "n2", other)
    assert nvim.screen() == "n2 <Tab>: edit in other.py:1"
    nvim.type("<Tab><Tab>!")
    assert nvim.text() == "f(n2!‸)"
    nvim.type("<Esc><C-O>")
    assert nvim.screen() == "n2"


def test_an_edit_for_another_version_is_never_applied(nvim, server, offered):
    nvim.type("3<Tab>")
    assert nvim.text() == "n23 ‸ = 1\nn += 1\né(n)"
    late = server.next_edit_request()
    nvim.type("4")
    assert {"id": late["id"]} in server.params("$/cancelRequest")
    server.offer_edit((1, 0), (1, 1), "late", request=late)
    assert not nvim.has_next_edit()
    server.offer_edit((1, 0), (1, 1), "old", offered["textDocument"])
    assert not nvim.has_next_edit()


@pytest.mark.parametrize("key", ["<C-]>", "<Esc><Esc>"])
def test_it_can_be_dismissed(nvim, server, offered, key):
    nvim.type(key)
    assert nvim.screen() == "n2 = 1\nn += 1\né(n)"
    assert server.params(DISMISSED) == [{"item": offered}]


def test_the_users_own_mappings_return_and_esc_runs_theirs_too(nvim, server):
    nvim.edit("n‸\nn")
    nvim.lua("""
        ran = ""
        vim.keymap.set("n", "<Tab>", function() ran = ran .. "tab" end, { buffer = true })
        vim.keymap.set("n", "<Esc>", function() ran = ran .. "esc " end)
    """)
    nvim.type("2<Esc>")
    server.offer_edit((1, 0), (1, 1), "n2")
    nvim.type("<Tab><Esc><Tab>")
    assert (nvim.text(), nvim.lua("return ran")) == ("n2\n‸n", "esc tab")


def test_ghost_text_comes_first(nvim, server, offered):
    server.answer(server.request_at(2), "0")
    nvim.sees("n20 = 1\nn += 1\né(n)")
    nvim.type("<C-]>")
    nvim.sees("n2 = 1\nnn2 += 1 <Tab>: jump\né(n)")


@pytest.mark.parametrize(
    ("keys", "after_tab"),
    [
        ("<CR>", "n2\n    ‸\nn"),
        ("<Cmd>lua vim.snippet.expand('($1, $2)')<CR>", "n2(, ‸)\nn"),
        ("<Cmd>set completeopt=menuone,noselect<CR> <C-N>", "n2  ‸\nn"),
    ],
    ids=["indent", "snippet", "menu"],
)
def test_other_uses_of_tab_come_first(nvim, server, keys, after_tab):
    nvim.edit("n‸\nn")
    nvim.type("2" + keys)
    server.offer_edit((0, 0), (0, 2), "m")
    assert server.params(SHOWN) == []
    nvim.type("<Tab>")
    eventually(nvim.text, after_tab)


@pytest.mark.parametrize("keys", ["<Cmd>Infilld pause<CR>", "<Esc>a"])
def test_a_pause_or_a_new_insertion_withdraws_it(nvim, offered, keys):
    nvim.type(keys)
    assert nvim.screen() == "n2 = 1\nn += 1\né(n)"
