import argparse
import asyncio
import tempfile
from pathlib import Path

from benchmarks import soak as package
from benchmarks.common import print_table
from harness.running import private_engine
from harness.soak.run import FAULTS, soak

_MOST_GROWTH = 1.1


async def main() -> bool:
    arguments = argparse.ArgumentParser(description=package.__doc__)
    arguments.add_argument("--actions", type=int, default=100_000)
    arguments.add_argument("--kills", type=int, default=20)
    arguments.add_argument("--seed", type=int, default=1)
    flags = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        async with private_engine() as address:
            outcome = await soak(Path(folder), address, flags.actions, flags.kills, flags.seed)

    counts = outcome.counts
    names = [*sorted(counts.keys() - FAULTS), *FAULTS]
    print_table(("", "Count"), [(name, f"{counts[name]:,}") for name in names])
    processes = ("Server 1", "Server 2", "Server 3", "Engine")
    memory = list(zip(processes, outcome.warm_mb, outcome.final_mb, strict=True))
    print_table(
        ("", "MB after warm-up", "At the end", "Change"),
        [
            (name, f"{warm:.0f}", f"{end:.0f}", f"{end / warm - 1:+.1%}")
            for name, warm, end in memory
        ],
    )
    has_grown = any(end > _MOST_GROWTH * warm for _, warm, end in memory)
    return has_grown or any(counts[name] for name in FAULTS)


raise SystemExit(int(asyncio.run(main())))
