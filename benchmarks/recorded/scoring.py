"""Judges ghost text against what was typed next."""

import re
from typing import Literal

from benchmarks.recorded.truth import Truth

Outcome = Literal["right", "wrong", "nothing", "no answer yet"]

_WORD = re.compile(r"\s*(?:\w+|[^\w\s])")
_LINE = re.compile(r"\s*.*")


def first_word(text: str) -> str:
    found = _WORD.match(text)
    return found[0] if found else text


def outcome_of(shown: str, truth: str, *, is_waiting: bool) -> Outcome:
    if not shown.strip():
        return "no answer yet" if is_waiting else "nothing"
    return "right" if first_word(shown) == first_word(truth) else "wrong"


def keys_covered(shown: str, truth: Truth) -> list[int]:
    """The keys that one accept stands for: of all, a line or a word, the longest that is right."""
    if not shown.strip() or first_word(shown) != first_word(truth.text):
        return []
    parts = (shown, *_LINE.findall(shown)[:1], first_word(shown))
    length = next(len(part) for part in parts if truth.text.startswith(part))
    return [key for key, end in truth.key_ends.items() if end <= length]
