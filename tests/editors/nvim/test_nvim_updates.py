"""A suggestion that the server grows, replaces or withdraws after its reply."""

import pytest

from tests.editors.nvim.driver import eventually
from tests.editors.nvim.scripted import INLINE, INVOKED

pytestmark = pytest.mark.editors


@pytest.fixture
def asked(nvim, server):
    """The request whose reply shows."""
    nvim.edit("x = ‸")
    request = server.request_at(4)
    server.answer(request, "load")
    return request


def test_the_plugin_opts_in(server):
    capabilities = server.params("initialize")[0]["capabilities"]
    assert capabilities["experimental"]["infilldUpdates"] is True


@pytest.mark.parametrize(
    ("stages", "accepted"),
    [
        (["load(path)", "load(path) or {\n}"], "x = load(path) or {\n}‸"),
        (["load(path)", "read()"], "x = read()‸"),
        (["load(path)", "load"], "x = load‸"),
        ([""], "x =     ‸"),
        (["", "read()"], "x = read()‸"),
    ],
    ids=["grown", "replaced", "cut", "withdrawn", "back again"],
)
def test_each_stage_shows_and_tab_takes_the_last(nvim, server, asked, stages, accepted):
    for text in stages:
        server.update(asked, *filter(None, [text]))
        assert nvim.screen() == f"x = {text}".rstrip()
    assert server.received(INLINE)[-1] == asked
    nvim.type("<Tab>")
    assert nvim.text() == accepted


def test_an_update_may_follow_an_empty_reply_and_place_the_caret(nvim, server):
    nvim.edit("é = ‸")
    request = server.request_at(5)
    server.answer(request)
    command = {"command": "infilld.placeCaret", "arguments": ["", 0, 7]}
    server.update(request, items=[{"insertText": "f()", "command": command}])
    nvim.type("<Tab>")
    assert nvim.text() == "é = f(‸)"


def test_an_update_for_another_place_is_dropped(nvim, server, asked):
    document = asked["params"]["textDocument"] | {"version": server.version()}
    for other in [
        {"textDocument": document | {"version": document["version"] - 1}},
        {"textDocument": document | {"uri": "file:///other.py"}},
        {"position": {"line": 0, "character": 3}},
    ]:
        server.update(asked, "stale()", **other)
        assert nvim.screen() == "x = load"


@pytest.mark.parametrize(
    "keys", ["<C-]>", "<C-]><Esc>a", "<Esc>", "<Left>", "<Cmd>Infilld pause<CR>"]
)
def test_an_update_does_not_bring_back_what_has_gone(nvim, server, asked, keys):
    nvim.type(keys)
    nvim.sees("x =")
    server.update(asked, "load(path)")
    assert nvim.screen() == "x ="


@pytest.mark.parametrize(("keys", "column"), [("l", 5), ("<M-Right>", 8)])
def test_it_keeps_growing_while_it_is_typed_through(nvim, server, asked, keys, column):
    server.update(asked, "load(path)")
    nvim.type(keys)
    newer = server.request_at(column)
    server.update(asked, "stale()")
    assert nvim.screen() == "x = load(path)"
    server.answer(newer, "x = load(path) or"[column:])
    assert nvim.screen() == "x = load(path) or"
    server.update(newer, "x = load(path) or None"[column:])
    nvim.type("<Tab>")
    assert nvim.text() == "x = load(path) or None‸"


def test_it_grows_after_the_file_is_written(nvim, server):
    nvim.edit("x =‸")
    nvim.type(" <Cmd>write<CR>")
    request = server.request_at(4)
    server.answer(request, "load")
    server.update(request, "load(path)")
    assert nvim.screen() == "x = load(path)"


def test_a_chosen_alternative_stays_while_it_is_typed_through(nvim, server, asked):
    nvim.type("<M-]>")
    by_hand = server.request_at(4, INVOKED)
    server.update(asked, "stale()")
    assert nvim.screen() == "x = load"
    server.answer(by_hand, "load", "list()")
    nvim.type("l")
    eventually(server.version, nvim.api.current.buffer.vars["changedtick"])
    assert server.received(INLINE)[-1] == by_hand
    assert nvim.screen() == "x = list() (2/2)"
