"""Follows an added or removed parameter to the function's calls."""

import re
from collections.abc import Iterator
from itertools import islice

from completion.next_edit.proposal import Proposal, Situation
from completion.next_edit.replacements import Replacement, diff_of, is_name
from completion.text.names import defined_in
from completion.workspace.history import Change

_MOST_LINES = 20
_ENTRY = re.compile(
    r"""(?: "[^"]*" | '[^']*'
          | [(\[{] (?:[^()\[\]{}] | \([^()]*\))*+ [)\]}]
          | [^,()\[\]{}] )++""",
    re.VERBOSE,
)
_SELF = re.compile(r"\b(?:self|cls)$")

Span = tuple[int, int]


def propose(change: Change, situation: Situation) -> Iterator[Proposal]:
    for each in diff_of(change).replacements:
        names = [*filter(is_name, each.old + each.new)]
        if names and not (each.old and each.new):
            for function in defined_in(each.before.line):
                yield from _in_calls(function, names[0], each, change, situation)


def _in_calls(
    function: str, name: str, edit: Replacement, change: Change, situation: Situation
) -> Iterator[Proposal]:
    before, after = (_parameters(function, words.line) for words in (edit.before, edit.after))
    if before is None or after is None or abs(len(before) - len(after)) != 1:
        return
    longer, line = (after, edit.after.line) if edit.new else (before, edit.before.line)
    index = next((n for n, span in enumerate(longer) if name in line[slice(*span)]), None)
    for file, number in islice(situation.places_of(function), _MOST_LINES):
        text = file.lines[number]
        spans = None if function in defined_in(text) else _entries(function, text)
        if index is None or spans is None or len(spans) != len(before):
            continue
        if not edit.new:
            (start, end), argument = _with_its_comma(spans, index), ""
        elif index:
            start, end, argument = spans[index - 1][1], spans[index - 1][1], f", {name}"
        else:
            start = end = text.index("(", text.index(function)) + 1
            argument = name + ", " * bool(spans)
        new = text[:start] + argument + text[end:]
        seed = text[:start] + "," * bool(index) if edit.new else ""
        # A parameter with a default needs no argument.
        odds = (-2 if "=" in edit.old + edit.new else 2) - situation.remoteness(file, number) / 4
        yield Proposal(file.path, number, (text,), (new,), odds, change, seed)


def _parameters(function: str, header: str) -> list[Span] | None:
    spans = _entries(function, header)
    return spans and [span for span in spans if not _SELF.search(header[slice(*span)])]


def _entries(function: str, line: str) -> list[Span] | None:
    """In the brackets after that name, if they end on the line."""
    if not (opening := re.search(rf"(?<!\w){function}(?:<.*>)?\(", line)):
        return None
    spans, start = [], opening.end()
    while entry := _ENTRY.match(line, start):
        spans.append(entry.span())
        start = len(line) - len(line[entry.end() :].removeprefix(",").lstrip())
    return spans if line.startswith(")", start) else None


def _with_its_comma(spans: list[Span], index: int) -> Span:
    if index:
        return spans[index - 1][1], spans[index][1]
    return spans[0][0], spans[1][0] if len(spans) > 1 else spans[0][1]
