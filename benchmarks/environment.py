"""What a large Python environment costs the server, with `libraries` on and off. No model runs."""

import argparse
import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.common import peak_mb, print_table
from benchmarks.serving import editor_on

_ROUNDS = 5


async def session(root: Path, flags: argparse.Namespace) -> tuple[float, float, float]:
    """Milliseconds to the first reply and for a key at a dot, and the peak memory."""
    started = time.perf_counter()
    async with editor_on(root, flags) as editor:
        buffer = editor.open("".join(f"import {module}\n" for module in flags.modules) + "\n")
        await buffer.ask(invoked=False)
        first_ms, dots_ms = 1000 * (time.perf_counter() - started), []
        for module in flags.modules:
            await editor.until(busy=False)
            buffer.type(f"found = {module}.")
            started = time.perf_counter()
            await buffer.ask(invoked=False)
            dots_ms.append(1000 * (time.perf_counter() - started))
            await editor.until(busy=False)
            buffer.type("__name__\n")
        return first_ms, median(dots_ms), peak_mb(editor.client.process.pid)


async def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("environment", type=Path, help="a virtual environment")
    arguments.add_argument("modules", nargs="+", help="those of it that the file uses")
    flags = arguments.parse_args()
    figures: dict[str, list[tuple[float, float, float]]] = {"true": [], "false": []}
    with tempfile.TemporaryDirectory() as folder:
        root, flags.replay = Path(folder), Path(folder, "output.txt")
        flags.replay.write_text("name()")
        # With no file to index, the first to be read would add chardet's 30 MB to one side only.
        (root / "other.py").write_text("import sys\n")
        (root / ".venv").symlink_to(flags.environment.absolute())
        for setting in [*figures] * _ROUNDS:
            flags.set = [f"libraries={setting}"]
            figures[setting].append(await session(root, flags))
    print_table(
        ("libraries", "From start to the first reply, ms", "A key at a dot, ms", "Peak memory, MB"),
        (
            (setting, *(round(median(column)) for column in zip(*rows, strict=True)))
            for setting, rows in figures.items()
        ),
    )


asyncio.run(main())
