"""Whether an edit is a step towards a commit's result."""

import re
from collections.abc import Sequence

_WORD = re.compile(r"\w+|[ \t]+|.", re.DOTALL)


def is_right(before: str, after: str, result: str) -> bool:
    """Whether `after` lies on a shortest way from `before` to `result`.

    So each word that the edit changes is one that had to change, and to just that. A part of a
    hunk counts, and so do several hunks. A change of white space alone never does.
    """
    if "".join(before.split()) == "".join(after.split()):
        return False
    start, middle, end = map(_WORD.findall, (before, after, result))
    return distance(start, end) == distance(start, middle) + distance(middle, end)


def distance(old: Sequence[str], new: Sequence[str]) -> int:
    """Levenshtein's, by Ukkonen's method, which is quick for long texts that differ little."""
    # For each diagonal of the table, how far into `old` that many edits get.
    edits, reach = -1, {0: -1}
    while reach.get(len(new) - len(old)) != len(old):
        edits, previous, reach = edits + 1, reach, {}
        for diagonal in range(max(-edits, -len(old)), min(edits, len(new)) + 1):
            replaced = previous.get(diagonal, -2) + 1
            deleted = previous.get(diagonal + 1, -2) + 1
            inserted = previous.get(diagonal - 1, -1)
            end = min(len(old), len(new) - diagonal)
            index = min(max(replaced, deleted, inserted), end)
            while index < end and old[index] == new[index + diagonal]:
                index += 1
            reach[diagonal] = index
    return edits
