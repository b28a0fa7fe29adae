"""Counts, and paired differences with their intervals."""

from typing import Any

import numpy as np

from benchmarks.common import print_table

Record = dict[str, Any]
# By set of tasks, then by arm, then by task.
Records = dict[str, dict[str, dict[str, Record]]]
# What is counted besides the right answers, for the tasks that have it.
_FAULTS = {
    "breaks": "Break the file",
    "writes_invented": "Invented names",
    "shows_invented": "Of those, shown",
}


def print_comparisons(records: Records) -> None:
    rows = []
    for name, arms in records.items():
        for other in (arm for arm in arms if arm != "infilld"):
            shared = sorted(arms[other].keys() & arms.get("infilld", {}).keys())
            pairs = [(arms["infilld"][id_], arms[other][id_]) for id_ in shared]
            if pairs:
                right = _counts(pairs, "is_right"), _difference(pairs)
                faults = (_counts(pairs, key) if key in pairs[0][0] else "" for key in _FAULTS)
                rows.append((name, other, len(pairs), *right, *faults))
    header = "Tasks", "Against", "Count", "Right", "Points (95% interval)", *_FAULTS.values()
    print_table(header, rows)


def _counts(pairs: list[tuple[Record, Record]], key: str) -> str:
    return " : ".join(str(sum(record[key] for record in side)) for side in zip(*pairs, strict=True))


def _difference(pairs: list[tuple[Record, Record]]) -> str:
    """A paired bootstrap."""
    gains = np.array([100 * (ours["is_right"] - theirs["is_right"]) for ours, theirs in pairs])
    means = np.random.default_rng(0).choice(gains, (10_000, len(gains))).mean(axis=1)
    low, high = np.percentile(means, (2.5, 97.5))
    return f"{gains.mean():+.0f} ({low:+.0f} to {high:+.0f})"
