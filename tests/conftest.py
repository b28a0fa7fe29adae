import os

import pytest
from hypothesis import settings

pytest_plugins = ["tests.support.models", "tests.support.servers"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_settings(tmp_path_factory, monkeypatch):
    """Keeps the developer's own settings out of the tests, and the tests out of theirs."""
    for name in list(os.environ):
        if name.startswith("INFILLD_") and not name.startswith("INFILLD_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
