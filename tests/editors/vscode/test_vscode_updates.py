"""A suggestion that the server grows, replaces or withdraws after its reply."""

import pytest
from playwright.sync_api import expect

from tests.editors.vscode.code_server import eventually
from tests.editors.vscode.scripted_server import INLINE, READY, STATUS, items

pytestmark = pytest.mark.editors


def request_at(server, column):
    def last():
        requests = server.heard(INLINE)
        return requests and requests[-1]["position"]["character"] == column and requests[-1]

    return eventually(last, f"a request at column {column}")


def offer(code, server):
    """Returns the request whose reply shows."""
    code.open("x =‸\n")
    server.reply(INLINE, result=items("load"))
    code.type(" ")
    code.expect_ghost("load")
    server.reply(INLINE, result=[])
    return request_at(server, 4)


def let_updates_arrive(code, server):
    server.say(STATUS, READY | {"message": "All sent."})
    code.expect_status("All sent.")
    # Longer than VS Code waits before it asks.
    code.page.wait_for_timeout(400)


def test_it_grows_and_is_replaced_without_a_blank_or_a_request(code, server):
    assert server.heard("initialize")[0]["capabilities"]["experimental"]["infilldUpdates"] is True
    asked = offer(code, server)
    code.record_ghosts()
    for text in ["load(path)", "read()", "read() or {\n}"]:
        server.update(asked, items(text))
        code.expect_ghost(text)
    # A further line is put in the page apart from the first, so the last stage comes in parts.
    assert code.recorded_ghosts()[:3] == ["load", "load(path)", "read()"]
    assert "" not in code.recorded_ghosts()
    assert server.heard(INLINE) == [asked]
    code.press("Tab")
    assert code.text_with_caret() == "x = read() or {\n}‸\n"


def test_it_is_withdrawn_and_may_come_back(code, server):
    asked = offer(code, server)
    server.update(asked, [])
    expect(code.ghost).to_have_count(0)
    server.update(asked, items("read()"))
    code.expect_ghost("read()")


def test_an_update_may_follow_an_empty_reply_and_place_the_caret(code, server):
    code.open("x =‸\n")
    server.reply(INLINE, result=[])
    code.type(" ")
    asked = request_at(server, 4)
    line = {"start": {"line": 0, "character": 0}, "end": asked["position"]}
    server.update(asked, [{"insertText": {"kind": "snippet", "value": "x = f($0)"}, "range": line}])
    code.expect_ghost("f()")
    code.press("Tab")
    assert code.text_with_caret() == "x = f(‸)\n"


def test_tab_in_the_middle_of_growth_inserts_what_is_on_screen(code, server):
    asked = offer(code, server)
    code.record_ghosts()
    stages = [f"load({'1,' * length})" for length in range(1, 60)]
    for length, text in enumerate(stages):
        server.update(asked, items(text))
        if length == 2:
            code.expect_ghost(text)
        elif length == 30:
            code.press("Tab")
    let_updates_arrive(code, server)
    *_, last_shown, after_tab = code.recorded_ghosts()
    assert after_tab == ""
    assert code.text_with_caret() == f"x = {last_shown}‸\n"


def test_an_update_for_another_place_is_dropped(code, server):
    asked = offer(code, server)
    document = server.heard("textDocument/didChange")[-1]["textDocument"]
    code.record_ghosts()
    for other in [
        {"textDocument": document | {"version": document["version"] - 1}},
        {"textDocument": document | {"uri": "file:///other.py"}},
        {"position": {"line": 0, "character": 3}},
    ]:
        server.update(asked, items("stale()"), **other)
    let_updates_arrive(code, server)
    assert code.recorded_ghosts() == ["load"]


@pytest.mark.parametrize("keys", [["Escape"], ["ArrowLeft", "ArrowRight"]], ids=["Esc", "a move"])
def test_an_update_does_not_bring_back_what_has_gone(code, server, keys):
    asked = offer(code, server)
    code.press(keys[0])
    expect(code.ghost).to_have_count(0)
    code.press(*keys[1:])
    code.record_ghosts()
    server.update(asked, items("load(path)"))
    let_updates_arrive(code, server)
    assert code.recorded_ghosts() == [""]


@pytest.mark.parametrize(("key", "column"), [("l", 5), ("Control+ArrowRight", 8)])
def test_it_keeps_growing_while_it_is_typed_through(code, server, key, column):
    def rest_of(line):
        caret = {"line": 0, "character": column}
        return [{"insertText": line[column:], "range": {"start": caret, "end": caret}}]

    server.update(offer(code, server), items("load(path)"))
    code.expect_ghost("load(path)")
    server.reply(INLINE, result=rest_of("x = load(path) or"))
    code.press(key)
    code.expect_ghost("(path) or")
    server.update(request_at(server, column), rest_of("x = load(path) or None"))
    code.expect_ghost("or None")
    code.press("Tab")
    assert code.text_with_caret() == "x = load(path) or None‸\n"


def test_it_grows_beside_the_suggest_list_until_it_is_dismissed(code, server):
    def continued(text):
        word = {"start": {"line": 1, "character": 4}, "end": {"line": 1, "character": 8}}
        return [{"insertText": f"quantity{text}", "range": word}]

    code.open("quantity = 1\nx = quan‸\n")
    server.reply(INLINE, result=continued(" * price"))
    code.press("Control+Space")
    code.expect_ghost("* price")
    server.reply(INLINE, result=[])
    asked = request_at(server, 8)
    server.update(asked, continued(" * price + tax"))
    code.expect_ghost("+ tax")
    code.press("Escape", "Escape")
    expect(code.ghost).to_have_count(0)
    server.update(asked, continued(" * price + tax + tip"))
    let_updates_arrive(code, server)
    assert code.ghost.count() == 0
