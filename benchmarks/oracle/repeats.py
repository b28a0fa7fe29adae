"""Both sides of hiding a repeat: copies that are still offered, and true repeats that are lost."""

import random

from benchmarks.oracle.accepting import accepted
from benchmarks.oracle.spans import Span
from completion.text.lines import indentation


def _new_line(lines: list[str], row: int, below: int, says: str) -> Span:
    before = "\n".join([*lines[:row], indentation(lines[row])])
    return Span(before, "\n".join(["", *lines[below:]]), says.lstrip(), "\n".join(lines))


def count_repeats(texts: list[str], language_id: str, count: int, rng: random.Random) -> list[int]:
    """Copies, and those offered. Lines, those that repeat the next, those tried and those lost."""
    files = [text.split("\n") for text in texts]
    rows = [
        (lines, row)
        for lines in files
        for row in range(len(lines) - 2)
        if any(map(str.isalnum, lines[row]))
    ]
    copies = [
        _new_line(lines, row, row, "\n".join(lines[row : row + rng.choice((1, 3))]))
        for lines, row in rng.sample(rows, min(count, len(rows)))
    ]
    repeats = [(lines, row) for lines, row in rows if lines[row] == lines[row + 1]]
    meant = [
        _new_line(lines, row, row + 1, lines[row])
        for lines, row in rng.sample(repeats, min(count, len(repeats)))
    ]
    offered = sum(accepted(span, language_id) is not None for span in copies)
    lost = sum(accepted(span, language_id) is None for span in meant)
    return [len(copies), offered, len(rows), len(repeats), len(meant), lost]
