"""The index at 1,000 and 10,000 files: time, memory and lookups. It needs no model."""

import asyncio
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import psutil

from benchmarks.common import percentile, print_table
from benchmarks.corpus import PACKAGES, passages
from completion.context.select import Room, select
from completion.text.cursor import CursorContext
from completion.workspace.index import NameIndex
from harness.completer import Completer
from harness.options import OPTIONS
from harness.running import progress


def write_repository(root: Path, count: int) -> None:
    """Copies of the corpus, each with long names of its own, so that the vocabulary grows too."""
    sources = [path for package in PACKAGES for path in package.sources()]
    for number in range(count):
        copy, source = number // len(sources), sources[number % len(sources)]
        path = root / f"copy{copy}" / f"{source.parent.name}" / source.name
        path.parent.mkdir(parents=True, exist_ok=True)
        while path.exists():
            path = path.with_stem(f"{path.stem}_")
        path.write_text(re.sub(r"\b\w{12,}", rf"\g<0>{copy or ''}", source.read_text()))


def measure(root: Path) -> str:
    rng = random.Random(1)
    lines = [
        line
        for p in PACKAGES
        for path in p.sources(300)[:4]
        for line in passages(p, path, 1, rng)[:10]
    ]
    process, completer = psutil.Process(), Completer(None, OPTIONS, root, cross_file=True)
    resident, started = process.memory_info().rss, time.perf_counter()
    asyncio.run(completer.index(CursorContext.in_text("", 0, "new", "python")))
    built_s, lookups, searches = time.perf_counter() - started, [], []
    with patch.object(NameIndex, "best", timed(NameIndex.best, lookups)):
        for line in lines:
            cursor = CursorContext.in_text(
                line.before + line.after, len(line.before), "new", line.package.language
            )
            timed(select, searches)(completer.snapshot(cursor), Room(750, 1500, 500))
    megabytes = (process.memory_info().rss - resident) / 1e6
    spreads = (f"{percentile(ms, 50):.1f} / {percentile(ms, 95):.1f}" for ms in (lookups, searches))
    return "|".join([f"{built_s:.1f}", f"{megabytes:.0f}", *spreads])


def timed(function: Callable[..., object], milliseconds: list[float]) -> Callable[..., object]:
    def call(*arguments: object) -> object:
        started = time.perf_counter()
        result = function(*arguments)
        milliseconds.append(1000 * (time.perf_counter() - started))
        return result

    return call


def main() -> None:
    if len(sys.argv) > 1:
        print(measure(Path(sys.argv[1])))
        return
    rows = []
    for count in (1_000, 10_000):
        progress(f"{count} files")
        with tempfile.TemporaryDirectory() as folder:
            write_repository(Path(folder), count)
            # In a new process, so that its memory is its own.
            figures = subprocess.check_output(
                [sys.executable, "-m", "benchmarks.index", folder], text=True
            )
        rows.append((f"{count:,}", *figures.strip().split("|")))
    print_table(("Files", "Build, s", "Memory, MB", "Lookup, p50 / p95 ms", "Whole search"), rows)


if __name__ == "__main__":
    main()
