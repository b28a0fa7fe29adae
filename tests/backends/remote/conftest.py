import pytest

from backends.remote.backend import RemoteBackend
from backends.remote.endpoint import Endpoint
from completion.prompt.served import SERVED_FORMATS
from tests.backends.remote.stand_in import StandIn


@pytest.fixture(autouse=True)
def no_bundle(monkeypatch):
    """Reading a bundle of certificates takes longer than most of these tests."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)


@pytest.fixture
def statuses():
    return []


@pytest.fixture
async def connect(statuses):
    backends = []

    def backend_at(url, **settings):
        backends.append(RemoteBackend(Endpoint(url, SERVED_FORMATS, **settings), statuses.append))
        return backends[-1]

    yield backend_at
    for backend in backends:
        await backend.close()


@pytest.fixture
def server():
    with StandIn().serving() as server:
        yield server
