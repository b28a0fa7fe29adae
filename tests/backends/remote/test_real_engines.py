from dataclasses import replace

import pytest

from backends.interface import BackendError, Text
from backends.remote import estimates
from backends.remote.probe import probe
from completion.prompt.formats import FORMATS, format_of
from harness import engines
from harness.backend import (
    ask_cold,
    completer_for,
    cursor_between,
    loaded,
    python_file,
    qwen_request,
)
from harness.tiny_gguf import BY_FAMILY, QWEN
from tests.backends.remote.asking import ask
from tests.support.programs import need

KEY = "sk-of-the-team"
SPELLED = "a = '<|fim_middle|>' + '<tool_call>' + '<｜fim▁hole｜>' + '▁<MID>'\n"
STOPS = tuple(FORMATS["qwen"].frame_markers)
FOND_OF_A_MARKER = replace(QWEN, favourite="<|fim_prefix|>")


@pytest.fixture(scope="module")
def llama_url(tiny_model):
    flags = ("-c", 2048, "-np", 1, "--api-key", KEY)
    with engines.llama_server(need("llama-server"), tiny_model, *flags) as url:
        yield url


@pytest.fixture(scope="module")
def ollama_url(tiny_file, tmp_path_factory):
    models = {"tiny": QWEN, "stops": FOND_OF_A_MARKER, "loops": replace(QWEN, favourite="x")}
    files = {name: tiny_file(tiny) for name, tiny in models.items()}
    with engines.ollama(need("ollama"), tmp_path_factory.mktemp("ollama"), **files) as url:
        yield url


@pytest.fixture(params=["llama-server", "ollama", "openai"])
async def remote(request, connect):
    if request.param == "ollama":
        backend = connect(request.getfixturevalue("ollama_url") + "/v1/", model="tiny")
    else:
        forced = {"api": "openai", "fim_format": "qwen"} if request.param == "openai" else {}
        backend = connect(request.getfixturevalue("llama_url"), key=KEY, **forced)
    assert (await backend.describe()).backend == request.param
    return backend


async def test_answers_as_the_model_does_in_process(remote, tiny_model):
    request = qwen_request(python_file(10), "print(total)\n", max_tokens=4)
    ours, local = await ask(remote, request), await ask_cold(tiny_model, request)
    assert (ours.pieces, ours.reason) == (local.pieces, "length")
    assert ours.logprobs == pytest.approx(local.logprobs, abs=0.05)
    assert ours.usage.prompt_tokens == local.usage.prompt_tokens


async def test_a_servers_own_penalty_is_not_applied(connect, tiny_model):
    request, flags = qwen_request(python_file(10), max_tokens=4), ("--repeat-penalty", 9)
    with engines.llama_server(need("llama-server"), tiny_model, "-c", 512, *flags) as url:
        ours = await ask(connect(url), request)
    assert ours.pieces == (await ask_cold(tiny_model, request)).pieces


async def test_the_prompt_arrives_untouched(remote):
    assert await probe(remote, STOPS)


async def test_a_spelled_marker_is_not_one_token(remote):
    bare = await ask(remote, qwen_request(max_tokens=1))
    for spelling in ("<|fim_middle|>", "<tool_call>"):
        spelled = await ask(remote, qwen_request(spelling, max_tokens=1))
        assert spelled.usage.prompt_tokens - bare.usage.prompt_tokens > 4


async def test_the_window_is_the_servers(connect, llama_url, ollama_url):
    for backend in (connect(llama_url, key=KEY), connect(ollama_url, model="tiny")):
        model = await backend.describe()
        assert (model.window, format_of(model).name) == (2048, "qwen")


@pytest.mark.parametrize("typed", ["    retur", 'x = ("\\', "s = 'é☃", "if a:\n    "])
async def test_a_grammar_heals(connect, llama_url, typed):
    backend = connect(llama_url, key=KEY)
    reply = await ask(backend, qwen_request("a\n", "b\n", typed))
    whole = await backend.render(qwen_request("a\n", "b\n", typed))
    assert len(reply.pieces) == 8
    assert reply.usage.prompt_tokens < len(whole.tokens)


async def test_keystrokes_hit_the_servers_cache(connect, llama_url):
    completer = completer_for(connect(llama_url, key=KEY))
    line, costs = "total = get_3(items, key)", []
    for end in range(len(line)):
        cursor = cursor_between(python_file(100) + line[:end], "\n" + python_file(20))
        costs.append((await completer.complete(cursor, invoked=True)).cost)
    assert costs[0].prompt_tokens > 300
    assert max(cost.prompt_tokens - cost.cached_tokens for cost in costs[1:]) <= 4


@pytest.mark.parametrize("family", ["qwen", "codellama", "deepseek"])
async def test_sends_the_ids_that_a_local_model_reads(connect, tiny_file, family):
    path, cursor = tiny_file(BY_FAMILY[family]), cursor_between("x = 1\nretur", "\ny = 2\n")
    with loaded(path) as local, engines.llama_server(need("llama-server"), path, "-c", 1024) as url:
        remote = connect(url)
        ours, theirs = [await completer_for(each).render(cursor) for each in (remote, local)]
        assert ours.tokens == theirs.tokens
        spelled = replace(qwen_request(), segments=(), typed=Text(SPELLED, 1000))
        special = set(local._vocabulary.markers.values()) - set(theirs.tokens[:1])
        assert not special.intersection((await remote.render(spelled)).tokens)


async def test_stops_at_a_control_token(connect, tiny_file, ollama_url):
    with engines.llama_server(need("llama-server"), tiny_file(FOND_OF_A_MARKER), "-c", 512) as url:
        as_text = connect(url, api="openai", fim_format="qwen")
        for backend in (connect(url), as_text, connect(ollama_url, model="stops")):
            reply = await ask(backend, qwen_request("a", stops=STOPS))
            assert (reply.pieces, reply.reason) == ([], "stop")


async def test_text_that_could_start_a_stop_string_is_kept(connect, llama_url):
    backend = connect(llama_url, key=KEY, api="openai", fim_format="qwen")
    pieces = (await ask(backend, qwen_request("a"))).pieces
    held = await ask(backend, qwen_request("a", stops=(f"{pieces[1].decode()}☃",)))
    assert b"".join(held.pieces) == b"".join(pieces)


async def test_a_loop_that_ollama_drops_is_no_fault(connect, ollama_url):
    reply = await ask(connect(ollama_url, model="loops"), qwen_request("a", max_tokens=100))
    assert reply.reason == "length"


async def test_budgets_hold_on_ollama(connect, ollama_url):
    completer = completer_for(connect(ollama_url, model="tiny"), max_tokens=1, context_tokens=300)
    cursor = cursor_between(python_file(300) + "é☃ " * 20 + "\n", python_file(100))
    rendering = await completer.render(cursor)
    request = replace(
        qwen_request(max_tokens=0),
        segments=tuple(
            Text(part, 1000) if isinstance(part, str) else part for part in rendering.parts
        ),
    )
    assert 100 < (await ask(completer.service.backend, request)).usage.prompt_tokens <= 300


async def test_ollama_may_not_cut_a_prompt_that_was_counted_too_low(
    connect, ollama_url, monkeypatch
):
    monkeypatch.setattr(estimates.ByVocabulary, "__call__", lambda *_: 1)
    with pytest.raises(BackendError, match="lower context_tokens"):
        await ask(connect(ollama_url, model="tiny"), qwen_request(python_file(1000)))


async def test_the_probe_finds_a_template(connect, ollama_url):
    backend = connect(ollama_url, model="tiny", api="openai", fim_format="qwen")
    with pytest.raises(BackendError, match="chat template"):
        await probe(backend, STOPS)


def test_doctor_finds_broken_fim_tokens(infilld, llama_url):
    flags = ("--set", "api=openai", "--set", "fim_format=starcoder2")
    done = infilld("doctor", *flags, INFILLD_ENDPOINT=llama_url, INFILLD_API_KEY=KEY)
    assert done.returncode == 1
    assert "FAIL prompt      The server breaks the FIM tokens" in done.stdout
    assert "cannot score, so only the surest edits" in done.stdout


async def test_an_editor_recovers_once_it_has_the_key(start_editor, llama_url):
    editor = await start_editor(options={"endpoint": llama_url, "max_tokens": 4})
    assert "Set api_key" in (await editor.until(state="error"))["message"]
    editor.configure(api_key=KEY, model="tiny.gguf")
    assert (await editor.until(state="ready"))["backend"] == "llama-server"
    assert await editor.open("total = ‸").ask()
