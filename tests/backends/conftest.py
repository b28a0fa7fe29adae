from contextlib import ExitStack
from functools import cache

import pytest

from harness.backend import loaded
from harness.tiny_gguf import BY_FAMILY
from tests.backends.batches import Batches


@pytest.fixture
def backend(tiny_model):
    """The tiny Qwen model, with a cold cache."""
    with loaded(tiny_model) as backend:
        yield backend


@pytest.fixture
def batches(backend, monkeypatch):
    return Batches(monkeypatch)


@pytest.fixture(scope="session")
def backend_of(tiny_file):
    """A function from a family's name to a shared backend."""
    with ExitStack() as stack:
        yield cache(lambda family: stack.enter_context(loaded(tiny_file(BY_FAMILY[family]))))
