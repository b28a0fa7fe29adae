"""What the benchmarks share: their flags, figures and tables."""

import argparse
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from backends.local.hardware import usable_cores


def parser(description: str | None) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=description)
    model = os.environ.get("INFILLD_TEST_MODEL")
    flags.add_argument("--model", type=Path, default=model, required=not model, help="a .gguf file")
    flags.add_argument("--threads", type=int, default=usable_cores())
    flags.add_argument("--seed", type=int, default=1)
    return flags


def peak_mb(pid: int) -> float:
    """Only Linux keeps the figure."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def percentile(values: Iterable[float], share: float) -> float:
    values = list(values)
    return float(np.percentile(values, share)) if values else float("nan")


def share(outcomes: Iterable[bool]) -> str:
    outcomes = list(outcomes)
    hits, count = sum(outcomes), len(outcomes)
    return f"{hits / count:.0%} ({hits} of {count})" if count else "none"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
