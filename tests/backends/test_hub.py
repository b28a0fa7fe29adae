"""Downloads, in this process. tests/infilld/test_first_run.py has them through the command."""

import socket
import socketserver
import threading
from select import select

import huggingface_hub
import pytest
from huggingface_hub import constants

from backends.interface import BackendError
from backends.local.backend import LocalBackend
from backends.local.models.hub import on_disk
from backends.local.models.locate import hub_file, locate
from backends.local.spec import ModelSpec

MODEL = "hf:owner/repo/model.gguf"
SPLIT = "hf:owner/repo/q4/tiny-0000{}-of-00003.gguf"


@pytest.fixture(autouse=True)
def only_our_hub(hub, monkeypatch):
    """The library reads its variables on import, and those of proxies for each new session."""
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setattr("backends.local.models.hub.user_cache_path", lambda *_, **_how: hub.cache)
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.removeprefix(constants.ENDPOINT)
    settings = {
        "ENDPOINT": hub.env["HF_ENDPOINT"],
        "HUGGINGFACE_CO_URL_TEMPLATE": hub.env["HF_ENDPOINT"] + template,
        "HF_HUB_CACHE": hub.env["HF_HUB_CACHE"],
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
    }
    for name, value in settings.items():
        monkeypatch.setattr(constants, name, value)
    huggingface_hub.close_session()
    yield
    huggingface_hub.close_session()


def refusal(model=MODEL):
    with pytest.raises(BackendError) as caught:
        locate(model)
    return str(caught.value)


@pytest.mark.parametrize(
    ("status", "code", "says"),
    [
        (401, "GatedRepo", "is gated"),
        (403, "GatedRepo", "is gated"),
        (401, "RepoNotFound", "no repository owner/repo"),
        (404, "RepoNotFound", "no repository owner/repo"),
        (404, "EntryNotFound", "no such file"),
        (401, "", "HF_TOKEN"),
        (403, "", "HF_ENDPOINT"),
        (404, "", "spelling"),
        (429, "", "Try again later"),
        (503, "", "Try again later"),
    ],
)
def test_a_refusal_names_its_own_fix(hub, status, code, says):
    hub.refusal = status, code
    message = refusal()
    assert says in message
    assert ("later" in message) == ("later" in says)


def test_offline_mode_is_named(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in refusal()
    assert hub.requests == []


def test_a_name_that_the_hub_cannot_have():
    assert "spelling" in refusal("hf:owner/my repo/model.gguf")


def test_a_cache_that_cannot_be_written_is_named(hub):
    hub.content = b"GGUF"
    hub.cache.write_text("")
    message = refusal()
    assert str(hub.cache) in message
    assert "later" not in message


class _Socks(socketserver.BaseRequestHandler):
    """SOCKS 5, which leads only to the hub."""

    def handle(self):
        near = self.request
        near.recv(16)
        near.sendall(b"\5\0")
        self.server.asked.append(near.recv(262))
        near.sendall(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(self.server.hub.server_address) as far:
            while data := (source := select([near, far], [], [])[0][0]).recv(65536):
                (far if source is near else near).sendall(data)


def test_a_socks_proxy_is_used(hub, monkeypatch):
    hub.content = b"GGUF and more"
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Socks) as proxy:
        proxy.hub, proxy.asked = hub, []
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        try:
            assert locate(MODEL).read_bytes() == hub.content
        finally:
            proxy.shutdown()
    assert proxy.asked


@pytest.mark.parametrize("scheme", ["socks", "socks4", "socks5", "http"])
def test_a_proxy_that_does_not_work_is_named_without_its_password(monkeypatch, scheme):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}")
        message = refusal()
    assert "ALL_PROXY" in message
    assert "hunter2" not in message
    assert "later" not in message


def test_every_shard_is_fetched_whichever_is_named(hub, shards):
    hub.files = {shard.name: shard.read_bytes() for shard in shards}
    first = locate(SPLIT.format(2))
    assert first.name == shards[0].name
    assert {path.name: path.read_bytes() for path in first.parent.glob("*.gguf")} == hub.files


def test_a_split_model_is_not_there_until_its_last_shard_is(hub, shards):
    hub.files = {shard.name: shard.read_bytes() for shard in shards[:2]}
    hub.refusal = 404, "EntryNotFound"
    assert shards[2].name in refusal(SPLIT.format(1))
    assert on_disk(hub_file(SPLIT.format(1))) is None

    hub.files[shards[2].name] = shards[2].read_bytes()
    locate(SPLIT.format(1))
    assert len(hub.download_starts) == 3


@pytest.mark.parametrize("is_split", [False, True])
async def test_a_model_in_the_hubs_cache_loads_under_its_name(hub, tiny_model, shards, is_split):
    files = shards if is_split else [tiny_model]
    hub.files = {file.name: file.read_bytes() for file in files}
    for name in hub.files:
        huggingface_hub.hf_hub_download("owner/repo", name)
    hub.requests.clear()
    backend = LocalBackend(ModelSpec(f"hf:owner/repo/{files[0].name}", 0, 1), lambda _: None)
    assert (await backend.describe()).name == files[0].name
    await backend.close()
    assert hub.requests == []
