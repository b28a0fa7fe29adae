"""The routes that take a prompt and a suffix."""

import pytest

from backends.interface import BackendError
from harness.backend import completer_for, cursor_between
from infilld.commands.doctor import doctor
from infilld.flags import Flags
from tests.backends.remote import products

MARKERS = {
    "codestral": ["[SUFFIX]", "[PREFIX]", "[MIDDLE]"],
    "deepseek": ["<｜fim▁begin｜>", "<｜fim▁hole｜>", "<｜fim▁end｜>", "<｜end▁of▁sentence｜>"],
}
MODELS = {"codestral": "codestral-latest", "deepseek": "deepseek-chat"}


@pytest.fixture(params=MODELS)
def maker(request, server):
    getattr(products, request.param)(server)
    return request.param


@pytest.fixture
def backend(connect, server, maker):
    return connect(server.url, api="fim", model=MODELS[maker])


def last_sent(server):
    return server.requests[-1][2]


async def test_the_typed_text_ends_the_prompt(backend, server):
    server.says = lambda body: [" return", " a"]
    completer, cursor = completer_for(backend), cursor_between("def f(a):\n    retur", "\nf(1)\n")
    assert (await completer.complete(cursor, invoked=True)).suggestion.text == "n a"
    sent = last_sent(server)
    assert sent["prompt"].endswith("main.py\ndef f(a):\n   ")
    assert sent["suffix"] == "\nf(1)\n"
    assert f"{sent['prompt']} retur" in (await completer.render(cursor)).parts


async def test_other_files_are_comments_in_the_prompt(backend, server, project):
    (project / "shapes.py").write_text("def area_of(width, height):\n    return width * height\n")
    completer = completer_for(backend, root=project, cross_file=True)
    cursor = cursor_between("from shapes import area_of\n\nsize = area_of(")
    await completer.index(cursor)
    await completer.complete(cursor, invoked=True)
    assert "# shapes.py\n# def area_of(width, height):" in last_sent(server)["prompt"]


async def test_a_spelled_marker_stays_text(backend, server, maker):
    line = f"a = '{''.join(MARKERS[maker])}'"
    await completer_for(backend).complete(
        cursor_between(f"{line}\n{line} + ", f"\n{line}"), invoked=True
    )
    sent = last_sent(server)["prompt"] + last_sent(server)["suffix"]
    assert not any(marker in sent for marker in MARKERS[maker])
    assert sent.replace("\u200b", "").count(line) == 3


async def test_no_marker_leaks(backend, server, maker):
    for marker in MARKERS[maker]:
        server.says = lambda body, marker=marker: ["a = 1", marker[:3], marker[3:], "junk"]
        answer = await completer_for(backend).complete(cursor_between("b = 2\n"), invoked=True)
        assert answer.suggestion.text == "a = 1"


async def test_idle_time_costs_no_money(backend, server):
    await backend.describe()
    asked = len(server.requests)
    await completer_for(backend).prefetch(cursor_between("a = 1\n"))
    assert len(server.requests) == asked


@pytest.mark.parametrize("api", ["auto", "fim"])
@pytest.mark.parametrize("path", ["", "/v1", "/v1/fim/completions"])
async def test_finds_codestrals_route_without_a_list_of_models(connect, server, api, path):
    products.codestral(server, lists=False)
    assert (await connect(server.url + path, api=api, model="ours").describe()).backend == "fim"


@pytest.mark.parametrize("path", ["", "/v1", "/beta", "/beta/completions"])
async def test_finds_deepseeks_route(connect, server, path):
    products.deepseek(server)
    await connect(server.url + path, api="fim", model="deepseek-chat").describe()
    assert server.requests[-1][0] == "/beta/completions"


async def test_says_why_the_route_refuses(connect, server):
    products.serve(server, {"/beta/completions": (400, {"error": "Model Not Exist"})})
    with pytest.raises(BackendError, match="Model Not Exist"):
        await connect(server.url, api="fim", model="ours").describe()


async def test_doctor_finds_that_the_suffix_is_dropped(server, capsys, project, monkeypatch):
    server.owner = "somebody"
    monkeypatch.chdir(project)
    monkeypatch.setenv("INFILLD_ENDPOINT", server.url)
    monkeypatch.setenv("INFILLD_API", "fim")
    await doctor(Flags())
    assert "warn prompt      The server does not seem to read the suffix" in capsys.readouterr().out
