"""Follows an added or removed parameter to the function's calls."""

import re
from collections.abc import Iterator
from itertools import islice

from backends.tokens import shared_length
from completion.next_edit.lists import Span, entries, without_entry
from completion.next_edit.proposal import Proposal, Situation
from completion.next_edit.replacements import Replacement, diff_of, is_name
from completion.next_edit.scopes import called_as
from completion.text.names import defined_in
from completion.workspace.history import Change

_MOST_LINES = 20
_SELF = re.compile(r"\b(?:self|cls)$")


def propose(change: Change, situation: Situation) -> Iterator[Proposal]:
    file = situation.files[change.path]
    for each in diff_of(change).replacements:
        is_resized = any(map(is_name, each.old + each.new)) and not (each.old and each.new)
        if is_resized and each.after.line in file.lines:
            for function in called_as(file, file.lines.index(each.after.line)):
                yield from _in_calls(function, each, change, situation)


def _in_calls(
    function: str, edit: Replacement, change: Change, situation: Situation
) -> Iterator[Proposal]:
    before, after = (_parameters(words.line) for words in (edit.before, edit.after))
    if abs(len(before) - len(after)) != 1:
        return
    index = shared_length(before, after)
    name = next(filter(is_name, edit.old + edit.new))
    for file, number in islice(situation.places_of(function), _MOST_LINES):
        line = file.lines[number]
        call = re.search(rf"(?<!\w){function}(?:<.*>)?\(", line)
        spans = entries(line, call.end()) if call and function not in defined_in(line) else None
        if not call or spans is None or len(spans) != len(before):
            continue
        # A parameter with a default needs no argument.
        odds = (-2 if "=" in edit.old + edit.new else 2) - situation.remoteness(file, number) / 4
        if not edit.new:
            new, seed = without_entry(line, spans, index), ""
        else:
            new, seed = _with_argument(line, call.end(), spans, index, name)
        yield Proposal(file.path, number, (line,), (new,), odds, change, seed)


def _parameters(header: str) -> list[str]:
    # Go's receiver comes first.
    opening = re.search(r"\w(?:<.*>|\[.*\])?\(", header)
    spans = (entries(header, opening.end()) if opening else None) or []
    return [text for start, end in spans if not _SELF.search(text := header[start:end])]


def _with_argument(
    line: str, opening: int, spans: list[Span], index: int, name: str
) -> tuple[str, str]:
    """Also gives the start of that line, from which the model writes the real argument."""
    if index:
        place = spans[index - 1][1]
        return f"{line[:place]}, {name}{line[place:]}", f"{line[:place]},"
    return f"{line[:opening]}{name}{', ' * bool(spans)}{line[opening:]}", line[:opening]
