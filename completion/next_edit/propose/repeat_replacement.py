"""Makes the same replacements in a line that is like the edited one."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from backends.tokens import shared_length
from completion.next_edit.proposal import Proposal, Situation
from completion.next_edit.replacements import (
    Replacement,
    Words,
    diff_of,
    likeness,
    spliced,
    words_of,
)
from completion.workspace.history import Change

_MOST_REPLACEMENTS, _MOST_LINES, _MOST_FOUND = 6, 60, 12


class _Match(NamedTuple):
    start: int
    # The words that are the same as around the replacement, from the nearest on.
    before: tuple[str, ...]
    after: tuple[str, ...]

    @property
    def fit(self) -> float:
        return len(self.before + self.after) + _weight(self.before + self.after) / 4


def propose(change: Change, situation: Situation) -> Iterator[Proposal]:
    for group in diff_of(change).edited:
        for main in group[:_MOST_REPLACEMENTS]:
            lines = islice(situation.lines_with(_anchor(main)), _MOST_LINES)
            found = [(file, n) for file, n in lines if _matches(main, words_of(file.lines[n]))]
            passed = sum(file is situation.here and n < situation.cursor_line for file, n in found)
            usual = _odds_of(main, change, situation) - 1.1 * math.log1p(passed)
            for file, number in found[:_MOST_FOUND]:
                words = words_of(file.lines[number])
                (new, share), best = _edited(words, main, group), _matches(main, words)[0]
                odds = (
                    usual
                    + 2.9 * share
                    + 1.7 * likeness(main.before.line, words.line)
                    + 0.2 * math.log1p(best.fit)
                    - 2.0 * (not main.old and not (best.before and best.after))
                    - 1.3 * (file.is_comment(words.line) != file.is_comment(main.before.line))
                    - situation.remoteness(file, number)
                )
                if new:
                    yield Proposal(file.path, number, (words.line,), (new,), odds, change)


def _odds_of(main: Replacement, change: Change, situation: Situation) -> float:
    """A small, distinctive replacement that has been made before is likely to be made again."""
    diff = diff_of(change)
    times = sum(
        any((each.old, each.new) == (main.old, main.new) for each in diff_of(other).replacements)
        for other in situation.changes
    )
    return (
        -4.5
        + math.log(times)
        + 0.85 * math.log1p(_weight(main.old))
        - 0.2 * math.log1p(_weight(main.new))
        + 1.6 * likeness(main.before.line, main.after.line)
        - 1.1 * (not main.new)
        - 1.2 * math.log1p(len(diff.added + diff.removed))
    )


def _anchor(replacement: Replacement) -> str:
    """A word that any line must have for the replacement to fit."""
    start, texts = replacement.start, replacement.before.texts
    near = texts[max(start - 1, 0) : replacement.end + 1]
    if not _weight(near):
        near = texts[max(start - 3, 0) : replacement.end + 2]
    return max(replacement.old if _weight(replacement.old) else near, key=len, default="")


def _edited(words: Words, main: Replacement, group: Sequence[Replacement]) -> tuple[str, float]:
    """With the share of the group that fits. Empty if the brackets would no longer match."""
    fitting = [
        (each, matches)
        for each in group
        if (matches := _matches(each, words))
        if each is main or matches[0].fit or each.is_of_a_name
    ]
    usual = _balance(main.after.line) - _balance(main.before.line)
    for chosen in (fitting, [pair for pair in fitting if pair[0] is main]):
        edits = [
            each.applied(words, match.start)
            for each, matches in chosen
            for match in (matches if each.is_of_a_name else matches[:1])
        ]
        new = spliced(words.line, edits)
        if _balance(new) - _balance(words.line) in (0, usual):
            return new, len(chosen) / len(group)
    return "", 0


def _matches(replacement: Replacement, words: Words) -> list[_Match]:
    """The best first."""
    old, new, texts, source = replacement.old, replacement.new, words.texts, replacement.before
    left = ("", *source.texts[: replacement.start])[::-1]
    right = (*source.texts[replacement.end :], "")
    matches = []
    for start in range(len(texts) - len(old) + 1):
        end = start + len(old)
        if texts[start:end] != old or _is_done(texts, start, end, new):
            continue
        before = _shared(left, ("", *texts[:start])[::-1])
        after = _shared(right, (*texts[end:], ""))
        is_between = before and after
        if _weight(old) or is_between or _weight(before[:2] + after[:2]):
            matches.append(_Match(start, before, after))
    return sorted(matches, key=lambda match: -match.fit)


def _is_done(texts: tuple[str, ...], start: int, end: int, new: tuple[str, ...]) -> bool:
    """Whether the new words already stand there, as `f(x)` does around the `x` that it replaces."""
    firsts = range(max(end - len(new), 0), start + 1)
    return bool(new) and any(texts[first : first + len(new)] == new for first in firsts)


def _shared(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return first[: shared_length(first, second)]


def _weight(texts: Sequence[str]) -> int:
    return sum(len(text) for text in texts if text[:1].isalnum() or text[:1] == "_")


def _balance(line: str) -> int:
    return sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
