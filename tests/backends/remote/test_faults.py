import asyncio
import logging
import ssl
import threading
import time

import pytest

from backends.interface import BackendError, Piece
from backends.remote import backend as remote_backend
from backends.remote.client import is_loopback
from harness.backend import qwen_request
from harness.engines import free_port, write_certificate
from tests.backends.remote.asking import ask
from tests.backends.remote.stand_in import StandIn
from tests.support.programs import need

KEY = "sk-of-the-team"
PAUSE_S = 0.2
PIECE = 'data: {"choices": [{"text": "a"}]}\n\n'
ECHO = f'{{"error": {{"message": "no luck with {KEY}"}}}}'


def cut_connection(handler):
    handler.reply(200, PIECE, {"Content-Length": 999})
    handler.close_connection = True


FAULTS = {
    r"denied access \(401\). Check api_key": lambda h: h.reply(401, ECHO),
    "It serves: Qwen2.5-Coder": lambda h: h.reply(404, ECHO),
    "too busy": lambda h: h.reply(429, "", {"Retry-After": "soon"}),
    r"failed \(500 no luck": lambda h: h.reply(500, ECHO),
    "502 Bad Gateway": lambda h: h.reply(502, "<html>"),
    r"failed \(no luck": lambda h: h.reply(200, f"{PIECE}data: {ECHO}\n\n"),
    "broke off": cut_connection,
    "broke off its answer": lambda h: h.reply(200, PIECE),
    "malformed": lambda h: h.reply(200, 'data: {"choi\n\n'),
    "malformed answer": lambda h: h.reply(200, 'data: {"choices": [{"delta": {}}]}\n\n'),
    "timed out": lambda h: time.sleep(1.5),
}


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(remote_backend, "_FIRST_PAUSE_S", PAUSE_S)


@pytest.mark.parametrize("message", FAULTS)
async def test_says_why_backs_off_and_recovers(connect, server, conditions, caplog, message):
    caplog.set_level(logging.DEBUG)
    backend, server.fault = connect(server.url, key=KEY, patience_s=1), FAULTS[message]
    with pytest.raises(BackendError, match=message) as failure:
        await ask(backend, qwen_request())
    assert (conditions[-1].phase, conditions[-1].message) == ("failed", str(failure.value))
    server.fault, asked = None, len(server.requests)
    with pytest.raises(BackendError, match=message):
        await ask(backend, qwen_request())
    assert len(server.requests) == asked
    await asyncio.sleep(PAUSE_S)
    assert (await ask(backend, qwen_request())).pieces == [b"ok"]
    assert conditions[-1].phase == "ready"
    assert server.requests[-1][1]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in f"{conditions} {caplog.text}"


async def test_waits_as_long_as_it_is_told(connect, server):
    backend, server.fault = connect(server.url), lambda h: h.reply(429, "", {"Retry-After": 30})
    for _ in range(2):
        with pytest.raises(BackendError, match="in 30 s"):
            await ask(backend, qwen_request())
        await asyncio.sleep(2 * PAUSE_S)
    assert len(server.completions) == 1


async def test_finds_a_server_that_starts_later(connect):
    port = free_port()
    backend = connect(f"http://127.0.0.1:{port}")
    with pytest.raises(BackendError, match="Cannot connect"):
        await backend.describe()
    with StandIn(port).serving():
        await asyncio.sleep(PAUSE_S)
        assert (await ask(backend, qwen_request())).pieces == [b"ok"]


async def test_notices_another_model(connect, server, monkeypatch):
    monkeypatch.setattr(remote_backend, "_TRUSTED_S", 0)
    backend = connect(server.url)
    assert (await backend.describe()).markers
    server.models, server.tokenize = ["chat"], lambda text: list(text.encode())
    assert not (await backend.describe()).markers


async def test_cancelling_hangs_up(connect, server):
    has_hung_up, has_piece = threading.Event(), asyncio.Event()

    def endless(handler):
        handler.reply(200, PIECE, {"Content-Length": 999})
        handler.rfile.read(1)
        has_hung_up.set()

    async def read():
        async for event in connect(server.url).generate(qwen_request()):
            if isinstance(event, Piece):
                has_piece.set()

    server.fault, reading = endless, asyncio.create_task(read())
    await asyncio.wait_for(has_piece.wait(), 10)
    assert not has_hung_up.is_set()
    reading.cancel()
    assert await asyncio.to_thread(has_hung_up.wait, 10)


async def test_follows_no_redirect(connect, server):
    with StandIn().serving() as other:
        server.fault = lambda h: h.reply(307, "", {"Location": f"{other.url}/v1/completions"})
        with pytest.raises(BackendError, match=f"redirects to {other.url}"):
            await ask(connect(server.url, key=KEY), qwen_request())
        assert not other.requests


async def test_loopback_goes_to_no_proxy(connect, server, monkeypatch):
    with StandIn().serving() as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        await ask(connect(server.url), qwen_request())
        assert not proxy.requests
    assert all(map(is_loopback, ["localhost", "gpu.localhost", "::1", "127.1", "::ffff:7f00:1"]))
    assert not any(map(is_loopback, ["localhost.example", "192.0.2.1"]))


async def test_trusts_a_private_ca_only_when_told(connect, tmp_path):
    ca, key = tmp_path / "ca.pem", tmp_path / "key.pem"
    write_certificate(need("openssl"), ca, key)
    context, server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), StandIn()
    context.load_cert_chain(ca, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url = server.url.replace("http", "https")
    with server.serving():
        with pytest.raises(BackendError, match=r"not trusted.*set ca_file"):
            await connect(url).describe()
        with pytest.raises(BackendError, match="Cannot read certificates"):
            await connect(url, ca_file=str(key)).describe()
        assert (await connect(url, ca_file=str(ca)).describe()).backend == "vllm"
