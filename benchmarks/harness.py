"""What the benchmarks share: their flags, a private server, and their tables."""

import argparse
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np

from backends.daemon.address import Address
from backends.daemon.control import stop_engine
from backends.hardware import usable_cores
from infilld import __version__
from tests.support.client import INFILLD, Client
from tests.support.editor import Editor


def parser(description: str | None) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=description)
    model = os.environ.get("INFILLD_TEST_MODEL")
    flags.add_argument("--model", type=Path, default=model, required=not model, help="a .gguf file")
    flags.add_argument("--threads", type=int, default=usable_cores())
    flags.add_argument("--seed", type=int, default=1)
    return flags


@asynccontextmanager
async def private_engine() -> AsyncIterator[Address]:
    """Keeps the user's own engine and settings out of the measurement."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(INFILLD_RUNTIME_DIR=folder, XDG_CONFIG_HOME=folder)
        address = Address.of(__version__)
        try:
            yield address
        finally:
            await stop_engine(address)


@asynccontextmanager
async def window(
    root: Path,
    *flags: object,
    program: Sequence[str] = INFILLD,
    encoding: str = "utf-16",
    **settings: object,
) -> AsyncIterator[Editor]:
    """An editor whose server has loaded its model."""
    client = await Client.start(*flags, program=program)
    try:
        editor = await Editor(client, root, encoding).initialize(settings)
        await editor.until(state="ready")
        yield editor
    finally:
        await client.close()


def peak_mb(pid: int) -> float:
    """Only Linux keeps the figure."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def percentile(values: Iterable[float], share: float) -> float:
    values = list(values)
    return float(np.percentile(values, share)) if values else float("nan")


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
