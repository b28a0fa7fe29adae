"""Counts, and paired differences with their intervals."""

from typing import Any

import numpy as np

from benchmarks.common import print_table

Record = dict[str, Any]
# By set of tasks, then by arm, then by task.
Records = dict[str, dict[str, dict[str, Record]]]


def print_comparisons(records: Records) -> None:
    rows = []
    for name, arms in records.items():
        for other in (arm for arm in arms if arm != "infilld"):
            shared = sorted(arms[other].keys() & arms.get("infilld", {}).keys())
            pairs = [(arms["infilld"][id_], arms[other][id_]) for id_ in shared]
            if pairs:
                right, broken = (_counts(pairs, key) for key in ("is_right", "breaks"))
                rows.append((name, other, len(pairs), right, _difference(pairs), broken))
    print_table(
        ("Tasks", "Against", "Count", "Right", "Points (95% interval)", "Break the file"), rows
    )


def _counts(pairs: list[tuple[Record, Record]], key: str) -> str:
    return " : ".join(str(sum(record[key] for record in side)) for side in zip(*pairs, strict=True))


def _difference(pairs: list[tuple[Record, Record]]) -> str:
    """A paired bootstrap."""
    gains = np.array([100 * (ours["is_right"] - theirs["is_right"]) for ours, theirs in pairs])
    means = np.random.default_rng(0).choice(gains, (10_000, len(gains))).mean(axis=1)
    low, high = np.percentile(means, (2.5, 97.5))
    return f"{gains.mean():+.0f} ({low:+.0f} to {high:+.0f})"
