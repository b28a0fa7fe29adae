"""Whether text keeps to the names that are known to exist."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from backends.interface import Names

_LOOK_BACK = 400
_WORD = re.compile(r"[\w$]+")
_EARLIER_ITEMS = re.compile(r"(?:(?:type )?\w+(?: as \w+)?, *)*(?:type )?\Z")
# A quote that is open, but for in `f"{`, or a comment.
_IS_PROSE = re.compile(
    r"""(?:[^"'`#/]|/(?!/)|"[^"]*"|'[^']*'|`[^`]*`)*+(?:[#/]|["'`](?!.*\{[^}]*\Z))"""
)


class Verdict(NamedTuple):
    # The weight of the names that the text goes against, or 0.
    penalty: float = 0.0
    # Whether it spells on at a known name, or ends one.
    is_on_track: bool = False


def judge(before: str, new: str, steering: Sequence[Names], *, is_end: bool = False) -> Verdict:
    """Of the words that `new` starts, carries on or ends. `before` starts at a line's start."""
    text = f"\n{before}"[-_LOOK_BACK:] + new
    start, is_on_track = len(text) - len(new), False
    for word in _WORD.finditer(text, text.rfind("\n", 0, start)):
        if word.end() < start or not (known := _names_after(text[: word.start()], steering)):
            continue
        index = bisect_left(known.names, word[0])
        nearest = known.names[index] if index < len(known.names) else ""
        is_whole = is_end or word.end() < len(text)
        if nearest == word[0] or (not is_whole and nearest.startswith(word[0])):
            is_on_track = True
        # Private names are not all known, and a tuple's fields are numbers.
        elif word[0][0] not in "_0123456789":
            return Verdict(known.weight)
    return Verdict(0.0, is_on_track)


def is_near(before: str, steering: Sequence[Names]) -> bool:
    """Whether the next token could reach a name. It is far quicker than judging each."""
    line = before[before.rfind("\n") + 1 :]
    return any(each.after.rstrip(" .?:->") in line for each in steering)


def _names_after(text: str, steering: Sequence[Names]) -> Names | None:
    line = text[text.rfind("\n") + 1 :].replace("?.", ".")
    for each in steering:
        after = each.after.replace("?.", ".")
        if each.is_list:
            if line.startswith(after) and _EARLIER_ITEMS.match(line, len(after)):
                return each
        elif line.endswith(after):
            lead = line.removesuffix(after)
            if not re.search(r"[\w$.]\Z", lead[-1:]) and not _IS_PROSE.match(lead):
                return each
    return None
