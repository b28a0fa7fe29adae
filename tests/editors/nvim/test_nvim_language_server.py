"""What the plugin asks of the buffer's own language server, and what it passes on."""

import pytest

from tests.editors.nvim.driver import Neovim, eventually, with_plugin
from tests.editors.nvim.scripted import PUPPET, Server

pytestmark = pytest.mark.editors

MEMBERS, SIGNATURE = "infilld/didFindMembers", "infilld/didFindSignature"
TEXT, METHOD, FIELD, KEYWORD, SNIPPET = 1, 2, 5, 14, 15
SHOP = "file:///shop.ts"

# It runs inside Neovim, counts in UTF-16, and answers when it is told to.
START_OWN_SERVER = """
_G.asked, _G.cancelled, _G.callbacks = {}, {}, {}
local capabilities = {
  completionProvider = {},
  signatureHelpProvider = {},
  definitionProvider = true,
  typeDefinitionProvider = true,
}
local function request(method, params, callback)
  if method == "initialize" then
    callback(nil, { capabilities = capabilities })
  elseif method ~= "shutdown" then
    table.insert(asked, { method:match("%w+$"), params.position.line, params.position.character })
    callbacks[#asked] = callback
  end
  return true, #asked
end
local function notify(method, params)
  table.insert(cancelled, method == "$/cancelRequest" and params.id or nil)
end
local function nothing() end
local rpc = { request = request, notify = notify, is_closing = nothing, terminate = nothing }
vim.lsp.start({ name = "own", cmd = function() return rpc end })
"""


class OwnServer:
    def __init__(self, nvim, text, name="main.ts"):
        self.nvim = nvim
        nvim.edit(text, name)
        nvim.lua(START_OWN_SERVER)
        eventually(lambda: nvim.lua("return #vim.lsp.get_clients({ bufnr = 0 })"), 1)

    def asked(self):
        self.nvim.ask_server("puppet/pid")
        return [tuple(each) for each in self.nvim.lua("return asked")]

    def answer(self, method, result):
        """To the last request of that kind."""
        numbers = [n for n, (asked, *_) in enumerate(self.asked(), 1) if asked == method]
        self.nvim.lua("local n, result = ...; callbacks[n](nil, result)", numbers[-1], result)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Neovim(tmp_path_factory.mktemp("nvim"), with_plugin(PUPPET)) as nvim:
        yield nvim


@pytest.fixture
def nvim(shared):
    yield shared
    shared.reset()


@pytest.fixture
def found(nvim):
    server = Server(nvim)
    earlier = len(server.received(MEMBERS, SIGNATURE))
    return lambda: [message["params"] for message in server.received(MEMBERS, SIGNATURE)[earlier:]]


def located(uri):
    start = {"line": 0, "character": 0}
    return {"uri": uri, "range": {"start": start, "end": start}}


def test_real_members_are_passed_on_once_for_a_place(nvim, found):
    own = OwnServer(nvim, 'f = "😀" + ‸')
    for keys in ("cart.", "t", "o"):
        nvim.type(keys)
    items = [
        {"label": " add(int n) const", "kind": METHOD, "detail": "void"},
        {"label": "•add(char c)", "kind": METHOD},
        {"label": "iter(…)", "kind": METHOD, "detail": "fn(&self)\n  -> Iter"},
        {"label": "total?", "kind": FIELD, "labelDetails": {"description": "number"}},
        {"label": "größe", "kind": FIELD, "detail": None},
        {"label": "inner.deep", "kind": FIELD},
        {"label": "two words", "kind": FIELD},
        {"label": "match", "kind": SNIPPET},
        {"label": "await", "kind": KEYWORD},
        {"label": "cart", "kind": TEXT},
    ]
    own.answer("completion", items)
    own.answer("typeDefinition", [{"targetUri": SHOP}, {"targetUri": SHOP}])
    nvim.type("t")
    assert own.asked() == [("completion", 0, 16), ("typeDefinition", 0, 11)]
    assert found() == [
        {
            "textDocument": {"uri": (nvim.home / "main.ts").as_uri()},
            "position": {"line": 0, "character": 18},
            "members": [
                {"name": "add", "detail": "(int n) const -> void"},
                {"name": "iter", "detail": "fn(&self) -> Iter"},
                {"name": "total", "detail": "number"},
                {"name": "größe"},
            ],
            "isIncomplete": False,
            "definedIn": [SHOP],
        }
    ]
    assert (nvim.text(), nvim.api.call("pumvisible")) == ('f = "😀" + cart.tot‸', 0)


@pytest.mark.parametrize(
    ("name", "text", "asked"),
    [
        ("a.ts", "a?.b", [("completion", 0, 3)]),
        ("a.ts", "a()\n  .", [("completion", 1, 3)]),
        ("a.cpp", "a->", [("completion", 0, 3)]),
        ("a.cpp", "a::", [("completion", 0, 3)]),
        ("a.lua", "a:", [("completion", 0, 2)]),
        ("a.ts", "a:", []),
        ("a.ts", "a = 1.", []),
        ("a.ts", "[...", []),
        ("a.rs", "fn f() ->", []),
        ("a.ts", "f(a.", [("completion", 0, 4), ("signatureHelp", 0, 2)]),
        ("a.ts", "f(g(1), ')',\n  (2 + ", [("signatureHelp", 0, 2)]),
        ("a.ts", 'f<T>("g(', [("signatureHelp", 0, 5)]),
        ("a.ts", "f(1); if (", []),
    ],
)
def test_where_it_asks(nvim, name, text, asked):
    own = OwnServer(nvim, text[:-1] + "‸", name)
    nvim.type("<Esc>")
    nvim.lua("asked = {}")
    nvim.type("A" + text[-1])
    assert own.asked() == asked


@pytest.mark.parametrize(
    ("name", "count", "is_flagged", "types", "is_incomplete"),
    [
        ("a.ts", 1001, False, [SHOP], True),
        ("a.ts", 2, True, [SHOP], True),
        ("a.go", 2, True, [SHOP], False),
        ("a.go", 2, True, [], True),
    ],
)
def test_a_list_that_may_be_cut_says_so(nvim, found, name, count, is_flagged, types, is_incomplete):
    own = OwnServer(nvim, "cart‸", name)
    nvim.type(".")
    items = [{"label": f"field{number}"} for number in range(count)]
    own.answer("completion", {"items": items, "isIncomplete": is_flagged})
    own.answer("typeDefinition", [*map(located, types)])
    if not types:
        own.answer("definition", None)
    (finding,) = found()
    assert (len(finding["members"]), finding["isIncomplete"]) == (min(count, 1000), is_incomplete)


@pytest.mark.parametrize("is_own_variable", [False, True])
def test_a_definition_stands_for_the_type_only_in_another_file(nvim, found, is_own_variable):
    own = OwnServer(nvim, "cart‸")
    nvim.type(".")
    own.answer("completion", [{"label": "total"}])
    own.answer("typeDefinition", [])
    own.answer("definition", located((nvim.home / "main.ts").as_uri() if is_own_variable else SHOP))
    assert found()[0]["definedIn"] == ([] if is_own_variable else [SHOP])


def test_the_active_signature_is_passed_on_once_for_a_call(nvim, found):
    own = OwnServer(nvim, "cart.add‸")
    for keys in ("(", "1", ",<CR>", "2"):
        nvim.type(keys)
    signatures = [{"label": "add()"}, {"label": "add(\n  sku: string\n)"}]
    own.answer("signatureHelp", {"signatures": signatures, "activeSignature": 1})
    own.answer("definition", located(SHOP))
    assert own.asked()[-2:] == [("signatureHelp", 0, 9), ("definition", 0, 5)]
    (finding,) = found()
    assert finding["position"] == {"line": 0, "character": 9}
    assert (finding["label"], finding["definedIn"]) == ("add( sku: string )", [SHOP])


@pytest.mark.parametrize("keys", ["<BS>", " ", "<Esc>"])
def test_an_outdated_request_is_cancelled_and_its_answer_dropped(nvim, found, keys):
    own = OwnServer(nvim, "cart()‸")
    nvim.type(".")
    nvim.type(keys)
    eventually(lambda: nvim.lua("return cancelled"), [1])
    own.answer("completion", [{"label": "total"}])
    assert found() == []


def test_nothing_is_asked_while_paused(nvim):
    own = OwnServer(nvim, "cart‸")
    nvim.command("Infilld pause typescript")
    nvim.type(".")
    assert own.asked() == []
    nvim.command("Infilld resume")
    nvim.type("t")
    assert own.asked() == [("completion", 0, 5)]
