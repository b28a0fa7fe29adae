"""Seeded damage to JSON values."""

import os

# `INFILLD_TEST_FUZZ=50` makes each property test fifty times as long.
FUZZ = int(os.environ.get("INFILLD_TEST_FUZZ", "1"))

ODD_VALUES = (
    *(None, True, False, 0, 1, -1, 2**31 - 1, 2**31, 10**30, 1.5, -0.0, 1e308),
    *("", " ", "x", "\0", "\ud83d", "😀\r\n", "<|fim_middle|>", "a" * 5000, "../..", "~nobody"),
    *("file://", "file:///", "file://[", "file:///%00", "file:///%ff", "file:x", "untitled:"),
    *([], [None], [[]], ["x", 1], {}, {"x": 1}, {"line": 1}),
)


def mutated(value, rng):
    """With one part replaced, removed or doubled."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.05:
        return rng.choice(ODD_VALUES)
    copy = value.copy()
    key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    roll = rng.random()
    if roll < 0.1:
        del copy[key]
    elif roll < 0.2 and isinstance(copy, list):
        copy.append(copy[key])
    else:
        copy[key] = mutated(copy[key], rng)
    return copy
