"""Ghost text beside completion plugins, of which only the parts that infilld reads are here."""

import pytest

pytestmark = pytest.mark.editors

MENU = """
    menu = {}
    local function select(entry) return function() menu = { is_open = true, entry = entry } end end
    vim.keymap.set("i", "<F2>", select(nil))
    vim.keymap.set("i", "<F3>", select("entry"))
    vim.keymap.set("i", "<F4>", function() menu.is_open = false end)
    vim.keymap.set("i", "<Tab>", "theirs", { buffer = true })
    local function is_open() return menu.is_open end
    local function entry() return menu.entry end
"""
PLUGINS = {
    "nvim-cmp": """
        local view = { visible = is_open, get_selected_entry = entry }
        package.loaded.cmp = { core = { view = view } }
    """,
    "blink.cmp": """
        package.loaded["blink.cmp"] = { is_visible = is_open, get_selected_item = entry }
    """,
}
OPEN, SELECT, CLOSE = "<F2>", "<F3>", "<F4>"


@pytest.fixture(params=PLUGINS)
def asked(request, nvim, server):
    nvim.command("edit main.py")
    nvim.lua(MENU + PLUGINS[request.param])
    nvim.type("ix = ")
    asked = server.request_at(4)
    server.answer(asked, "load")
    return asked


def test_ghost_text_gives_way_while_an_entry_is_selected(nvim, server, asked):
    nvim.type(OPEN)
    assert nvim.screen() == "x = load"
    nvim.type(SELECT)
    nvim.sees("x =")
    server.update(asked, "load(path)")
    assert nvim.screen() == "x ="
    nvim.type(CLOSE)
    nvim.sees("x = load(path)")
    nvim.type("<Tab>")
    assert nvim.text() == "x = load(path)‸"


def test_tab_is_the_plugins_straight_after_selecting(nvim, asked):
    nvim.type(SELECT + "<Tab>")
    assert nvim.text() == "x = theirs‸"


def test_a_next_edit_gives_way_to_an_open_menu(nvim, server, asked):
    nvim.type("<C-]>")
    server.offer_edit((0, 0), (0, 1), "y")
    for key, screen in [(OPEN, "x ="), (CLOSE, "xy =  <Tab>: apply")]:
        nvim.type(key)
        nvim.sees(screen)


def test_a_plugin_that_maps_tab_over_ours_can_fall_back_on_it(nvim, server):
    nvim.edit("x = ‸")
    server.answer(server.request_at(4), "load")
    nvim.lua("""
        local ours = vim.fn.maparg("<Tab>", "i", false, true).callback
        calls = 0
        vim.keymap.set("i", "<Tab>", function()
          calls = calls + 1
          return calls < 9 and ours()
        end, { buffer = true })
    """)
    nvim.type("<Tab>")
    assert nvim.text() == "x = load‸"
    nvim.type("<Tab>")
    assert nvim.text() == "x = load    ‸"
    assert nvim.lua("return calls") == 2
