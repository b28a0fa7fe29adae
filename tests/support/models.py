"""Fixtures that give the path of a model."""

import os
from functools import cache
from pathlib import Path

import pytest

from backends.interface import BackendError
from backends.local.models.locate import locate
from backends.local.models.presets import SUGGESTED_MODEL
from harness.tiny_gguf import QWEN, WITHOUT_FIM, write_tiny_gguf


@pytest.fixture(scope="session")
def tiny_file(tmp_path_factory):
    """A function from a `Tiny` to its file, which is written once."""

    @cache
    def written(tiny):
        return write_tiny_gguf(tmp_path_factory.mktemp("model") / "tiny.gguf", tiny)

    return written


@pytest.fixture(scope="session")
def tiny_model(tiny_file):
    return tiny_file(QWEN)


@pytest.fixture(scope="session")
def model_without_fim(tiny_file):
    return tiny_file(WITHOUT_FIM)


@pytest.fixture
def shards(tmp_path_factory):
    """The tiny Qwen model, split into three files."""
    folder = tmp_path_factory.mktemp("shards")
    write_tiny_gguf(folder / "tiny.gguf", tensors_per_shard=8)
    return sorted(folder.iterdir())


@pytest.fixture(scope="session")
def real_model():
    if named := os.environ.get("INFILLD_TEST_MODEL"):
        path = Path(named).expanduser().absolute()
        if not path.is_file():
            pytest.fail(f"INFILLD_TEST_MODEL names {path}, which is not a file.", pytrace=False)
        return path
    try:
        return locate(SUGGESTED_MODEL)
    except BackendError as error:
        cause = type(error.__cause__).__name__
    reason = (
        f"No real model: the hub did not give {SUGGESTED_MODEL} ({cause})."
        " Set INFILLD_TEST_MODEL to a Qwen2.5-Coder .gguf file."
    )
    if os.environ.get("INFILLD_TEST_STRICT") == "1":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
