"""Follows an added or removed parameter, field or case to the places that list its siblings."""

import math
import re
from collections.abc import Iterator
from itertools import islice, takewhile

from completion.next_edit.proposal import File, Proposal, Situation
from completion.next_edit.replacements import (
    diff_of,
    is_name,
    likeness,
    words_of,
)
from completion.next_edit.scopes import header_of, mentions
from completion.next_edit.spellings import joint_of, parts_in, respelled
from completion.text.lines import indentation
from completion.text.names import names_in
from completion.workspace.history import Change

_MOST_LINES = 20
_OWNER = re.compile(r"\b(?:class|struct|interface|enum|type)\b")


def propose(change: Change, situation: Situation) -> Iterator[Proposal]:
    diff = diff_of(change)
    for line in diff.added:
        for neighbour, is_after in ((change.above[-1:], True), (change.below[:1], False)):
            for name, sibling in _differing(line, "".join(neighbour)):
                yield from _beside(sibling, name, is_after, change, situation)
    for line in diff.removed:
        for name in _subject(line, change):
            yield from _without(name, change, situation)
    for each in diff.replacements:
        names, texts = [*filter(is_name, each.old + each.new)], each.before.texts
        if not (names and "," in each.old + each.new):
            continue
        if not each.new:
            yield from _without(names[0], change, situation)
        elif not each.old and (
            items := re.findall(r"[(,{\[] (\w+)", " ".join(texts[: each.start]))
        ):
            yield from _beside(items[-1], names[0], True, change, situation)


def _differing(line: str, neighbour: str) -> Iterator[tuple[str, str]]:
    """The first name of a new line that its neighbour lacks, and the neighbour's for it."""
    own, theirs = ([*filter(is_name, words_of(each).texts)] for each in (line, neighbour))
    pairs = ((a, b) for a, b in zip(own, theirs, strict=False) if a != b)
    if indentation(line) == indentation(neighbour) and likeness(line, neighbour) > 0.2:
        yield from (pair for pair in islice(pairs, 1) if all(map(names_in, pair)))


def _subject(line: str, change: Change) -> list[str]:
    neighbours = (*change.above[-1:], *change.below[:1])
    return [*dict.fromkeys(name for each in neighbours for name, _ in _differing(line, each))]


def _beside(
    sibling: str, name: str, is_after: bool, change: Change, situation: Situation
) -> Iterator[Proposal]:
    places = [*islice(situation.places_of(sibling), _MOST_LINES)]
    is_member = _declares_member(change, situation)
    for file, number in places:
        line = file.lines[number]
        if _lists(name, file, number) or file.is_comment(line):
            continue
        neighbours = file.lines[max(number - 1, 0) : number + 2 : 2]
        odds = (
            -3.1
            + 0.8 * is_after
            + 1.2 * is_member
            + 0.85 * math.log(len(sibling))
            + 2.4 * max(likeness(line, each) for each in neighbours)
            - 0.6 * math.log(len(places))
            - 0.9 * math.log1p(file.text.count(name))
            - 0.3 * situation.remoteness(file, number)
        )
        if item := _item(sibling, line):
            twin = _renamed(item[1], sibling, name)
            new = f"{line[: item.end(1)]}, {twin}{line[item.end(1) :]}"
            yield Proposal(file.path, number, (line,), (new,), odds, change, _seed(new, name))
        elif _is_whole(line):
            twin, key = _renamed(line, sibling, name), re.match(r"[^=:(]*[=:]", line)
            if key and twin.startswith(key[0]):
                continue  # It would set the sibling's own key a second time.
            yield Proposal(
                file.path, number + is_after, (), (twin,), odds, change, _seed(twin, name)
            )


def _declares_member(change: Change, situation: Situation) -> bool:
    file = situation.files[change.path]
    number = change.line_in(file.lines) if len(change.new) == 1 else None
    header = None if number is None else header_of(file, number)
    return header is not None and bool(_OWNER.search(file.lines[header]))


def _lists(name: str, file: File, number: int) -> bool:
    """Whether the line, or the run of lines at its depth, has the name already."""
    level = indentation(file.lines[number])
    sides = file.lines[max(number - 6, 0) : number][::-1], file.lines[number : number + 7]
    rows = (row for side in sides for row in takewhile(lambda x: indentation(x) == level, side))
    return any(any(mentions(name, row)) for row in rows)


def _without(name: str, change: Change, situation: Situation) -> Iterator[Proposal]:
    places = [*islice(situation.places_of(name), _MOST_LINES)]
    for file, number in places:
        line = file.lines[number]
        odds = (
            1.0
            - 1.25 * (not change.new)
            - 1.45 * math.log(len(change.old) + len(change.new))
            - 0.4 * math.log(len(places))
            - 0.6 * situation.remoteness(file, number)
        )
        if item := _item(name, line):
            lead, rest = line[: item.start(1)], line[item.end(1) :]
            new = lead + rest[1:].lstrip() if rest[:1] == "," else lead.rstrip()[:-1] + rest
            yield Proposal(file.path, number, (line,), (new,), odds, change)
        elif _is_whole(line):
            yield Proposal(file.path, number, (line,), (), odds, change)


def _item(name: str, line: str) -> re.Match[str] | None:
    """The entry that has the name, in a list of several on one line."""
    plain = r"[^,(){}\[\]]*?"
    entry = rf"({plain}(?<!\w){re.escape(name)}(?!\w){plain})"
    found = re.search(rf", *+{entry}(?= *[,)}}\]])", line)
    return found or re.search(rf"[({{\[] *+{entry}(?=,)", line)


def _seed(draft: str, name: str) -> str:
    """Left to itself, the model would seldom write about the new name."""
    return "".join(draft.partition(name)[:2])


def _is_whole(line: str) -> bool:
    return line.count("(") == line.count(")") and not line.endswith(("{", ":", "["))


def _renamed(text: str, sibling: str, name: str) -> str:
    exact = re.sub(rf"(?<!\w){re.escape(sibling)}(?!\w)", "\0", text)
    return respelled(exact, parts_in(sibling), parts_in(name), joint_of(name)).replace("\0", name)
