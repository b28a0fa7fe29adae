import os

import pytest
from hypothesis import settings

from backends.daemon.address import Address
from backends.daemon.messages import Call, encode
from infilld import __version__
from tests.support.mutation import FUZZ

pytest_plugins = ["tests.support.hub", "tests.support.models", "tests.support.servers"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100 * FUZZ
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_settings(tmp_path_factory, monkeypatch):
    """Keeps the developer's own settings and engine apart from those of the tests."""
    for name in list(os.environ):
        if name.startswith("INFILLD_") and not name.startswith("INFILLD_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
    monkeypatch.setenv("INFILLD_RUNTIME_DIR", str(tmp_path_factory.mktemp("runtime")))
    yield
    if engine := Address.of(__version__).connect():
        with engine:
            engine.sendall(encode(Call(0, "stop")))
