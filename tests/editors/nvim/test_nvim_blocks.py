"""A block that is closed at every stage, so that it grows in the middle and not at its end."""

import pytest

from tests.editors.nvim.driver import CARET, eventually
from tests.editors.nvim.scripted import INLINE

pytestmark = pytest.mark.editors

EMPTY = "func f() {\n\t‸\n}"
ONE_LINE = "func f() {\n\ta()\n}‸"
TWO_LINES = "func f() {\n\ta()\n\tb()\n}‸"


def drawn(stage):
    return "\n".join(line.rstrip() for line in stage.replace(CARET, "").expandtabs().split("\n"))


class Block:
    """Sends the rest of each stage as the server would: first as a reply, and then as updates."""

    def __init__(self, nvim, server):
        self.nvim, self.server, self.answered = nvim, server, None

    def grows_to(self, stage):
        typed = self.nvim.text().split(CARET)[0]
        eventually(lambda: [p["position"] for p in self.server.params(INLINE)[-1:]], [end(typed)])
        item = {"insertText": stage.replace(CARET, "").removeprefix(typed)}
        if not stage.endswith(CARET):
            caret = end(stage.split(CARET)[0]).values()
            item["command"] = {"command": "infilld.placeCaret", "arguments": ["", *caret]}
        request = self.server.received(INLINE)[-1]
        if request == self.answered:
            self.server.update(request, items=[item])
        else:
            self.server.send(id=request["id"], result=[item])
        self.answered = request
        assert self.nvim.screen() == drawn(stage)


def end(text):
    *above, line = text.split("\n")
    return {"line": len(above), "character": len(line)}


@pytest.fixture
def block(nvim, server):
    nvim.edit("func f() ‸", "main.go")
    block = Block(nvim, server)
    block.grows_to(EMPTY)
    return block


@pytest.mark.parametrize("later", [[], [ONE_LINE], [ONE_LINE, TWO_LINES]], ids=len)
def test_tab_inserts_the_stage_that_is_on_screen(nvim, server, block, later):
    for stage in later:
        block.grows_to(stage)
    nvim.type("<Tab>")
    server.update(block.answered, "{\n\tlate()\n}")
    shown = [EMPTY, *later][-1]
    assert (nvim.text(), nvim.screen()) == (shown, drawn(shown))


def test_it_keeps_growing_while_it_is_typed_through(nvim, block):
    for key in ["{", "<CR>"]:
        nvim.type(key)
        assert nvim.screen() == drawn(EMPTY)
    block.grows_to(ONE_LINE)
    nvim.type("a")
    assert nvim.screen() == drawn(ONE_LINE)
    block.grows_to(TWO_LINES)
    nvim.type("<Tab>")
    assert nvim.text() == TWO_LINES


def test_accepting_by_parts_ends_in_a_closed_block(nvim, block):
    nvim.type("<M-Down>")
    block.grows_to(ONE_LINE)
    nvim.type("<M-Right><M-Right>")
    assert nvim.text() == "func f() {\n\ta()‸"
    block.grows_to(TWO_LINES)
    nvim.type("<M-Down><M-Down>")
    assert nvim.text() == TWO_LINES


@pytest.mark.parametrize("key", ["<M-Down>", "<M-Right>"])
def test_the_part_that_enters_an_empty_body_closes_it(nvim, block, key):
    nvim.type(key * 2)
    assert nvim.text() == EMPTY
