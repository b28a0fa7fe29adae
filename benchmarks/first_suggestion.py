"""How many of the full prompt's exact matches the small first prompt keeps."""

import asyncio
import random
from pathlib import Path

from benchmarks.corpus import PACKAGES, Passage, passages
from benchmarks.harness import parser, print_table, private_engine, progress, window
from benchmarks.windowed import Windowed


def sample(seed: int, count: int) -> list[tuple[Passage, int]]:
    """Lines with a column to cut them at. A file's are near each other, to share its cache."""
    rng, lines = random.Random(seed), []
    while len(lines) < count:
        for package in PACKAGES:
            found = passages(package, rng.choice(package.sources(300)), 1, rng)
            found.sort(key=lambda passage: len(passage.before))
            start = rng.randrange(max(len(found) - 8, 1))
            lines += found[start : start + 8 : 2]
    return [(line, rng.randrange(1, len(line.text) - 2)) for line in lines[:count]]


async def is_right(windowed: Windowed, line: Passage, cut: int, *, invoked: bool) -> bool:
    buffer = windowed.show(line, line.before + line.text[:cut], line.after)
    items = await buffer.ask(invoked=invoked)
    return bool(items) and items[0]["insertText"] == line.text[cut:]


async def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--count", type=int, default=72)
    flags = arguments.parse_args()
    lines = sample(flags.seed, flags.count)
    settings = {"model": str(flags.model), "threads": flags.threads, "multiline": "never"}
    right = {}
    for name, invoked in (("First prompt", False), ("Full prompt", True)):
        async with private_engine(), window(Path.cwd(), **settings, min_confidence=0) as editor:
            windowed, right[name] = Windowed(editor), 0
            for number, (line, cut) in enumerate(lines):
                right[name] += await is_right(windowed, line, cut, invoked=invoked)
                progress(f"{name} {number + 1}/{len(lines)}: {right[name]} right")
                # Idle work would let the next line's first prompt be a fuller one.
                editor.client.notify("infilld/didChangePause", {})
    print_table(("", f"Exact matches of {len(lines)}"), right.items())


if __name__ == "__main__":
    asyncio.run(main())
