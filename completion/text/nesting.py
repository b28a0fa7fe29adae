"""What is open at the cursor, and which closers after the cursor already belong to it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from completion.text.brackets import Closing, Opener, scan
from completion.text.languages import Language
from completion.text.lines import depth, line_start

# How much is scanned above the cursor's line, of that line, and after the cursor.
_ABOVE, _LINE, _AFTER = 12_000, 1_000, 2_000

# Lines at which no string or comment is open, so a scan can begin there.
_DEFINITION = re.compile(
    r"^(?:[ \t]*(?:async )?def \w+\(|(?:class|function|func|fn|impl) .*[{:]$)", re.MULTILINE
)
_AFTER_STRING = re.compile(r"[\s)\]},;:.+%>]|/>|$")
_BEFORE_STRING = re.compile(r"(?:[=(,] ?|return |\b(?:def|class) .*:\n[ \t]*)[rbf]{0,2}\Z")


@dataclass(frozen=True)
class Nesting:
    open: tuple[Opener, ...]
    opened_on_line: tuple[Opener, ...]
    # Places count from the cursor.
    closers: dict[Opener, Closing]
    # The next closer belongs to nothing before the cursor, so a suggestion may open its pair.
    has_spare_closer: bool

    def owes(self, opener: Opener) -> bool:
        """Whether it was opened on the cursor's line or later, and the document never closes it."""
        is_new = opener in self.opened_on_line or opener not in self.open
        return is_new and opener not in self.closers


def nesting_at(before: str, after: str, language: Language) -> Nesting:
    start = line_start(before, len(before))
    above = _open_after(before[max(start - _ABOVE, 0) : start], language)
    stack = scan(before[start:][-_LINE:], language, above).open
    on_line = tuple(opener for opener in stack if opener not in above)
    after = after[:_AFTER]
    closable = _closable(stack, after, language)
    candidates = _closers_in(after, closable, language)
    closers = _pair_up(closable, candidates, after)
    _leave_innermost_unclosed(on_line, closers)
    first = candidates[0] if candidates else None
    is_spare = first and not after[: first.start].strip() and first not in closers.values()
    return Nesting(stack, on_line, closers, bool(is_spare))


@lru_cache(maxsize=8)
def _open_after(text: str, language: Language) -> tuple[Opener, ...]:
    start = max((match.start() for match in _DEFINITION.finditer(text)), default=0)
    return scan(text[start:], language).open


def _closable(stack: tuple[Opener, ...], after: str, language: Language) -> tuple[Opener, ...]:
    """The stack without a string or comment that `after` does not close."""
    within = next((o for o in reversed(stack) if o.kind in ("string", "comment")), None)
    if within is None or within.closer == "\n":
        return stack
    end = next((c for c in scan(after, language, stack).closings if c.opener is within), None)
    is_unclosed = _belongs_to_the_next(end, after, language) if end else within.ends_with_line
    return stack[: stack.index(within)] if is_unclosed else stack


def _closers_in(after: str, stack: tuple[Opener, ...], language: Language) -> list[Closing]:
    """The closers that pair with nothing after the cursor."""
    closings = scan(after, language, stack).closings
    return [closing for closing in closings if closing.opener is None or closing.opener in stack]


def _belongs_to_the_next(end: Closing, after: str, language: Language) -> bool:
    """A string or comment that was not auto-closed seems to end at the next one's delimiter."""
    between, beyond = after[: end.start], after[end.end :]
    if language.block_comment and end.text == language.block_comment[1]:
        return language.block_comment[0] in between
    if "\n" in between:
        return not _AFTER_STRING.match(beyond) or bool(_BEFORE_STRING.search(between))
    return not _AFTER_STRING.match(beyond) and beyond.partition("\n")[0].count(end.text) % 2 == 1


def _pair_up(
    stack: tuple[Opener, ...], candidates: list[Closing], after: str
) -> dict[Opener, Closing]:
    """A closer that begins its line shows by its indentation whose it is."""
    closers: dict[Opener, Closing] = {}
    waiting = list(candidates)
    for opener in reversed(stack):
        while waiting and opener.closer == "}" and _lean(waiting[0], opener, after) > 0:
            del waiting[0]
        if waiting and waiting[0].text == opener.closer and _lean(waiting[0], opener, after) >= 0:
            closers[opener] = waiting.pop(0)
    return closers


def _lean(closing: Closing, opener: Opener, after: str) -> int:
    start = line_start(after, closing.start)
    lead = after[start : closing.start]
    if not start or lead.strip() or opener.kind != "bracket":
        return 0
    return depth(lead) - opener.line_depth


def _leave_innermost_unclosed(on_line: tuple[Opener, ...], closers: dict[Opener, Closing]) -> None:
    """In `f(g(‸)` the one closer is f's, so a suggestion may bring g's."""
    for _ in on_line:
        for outer, inner in pairwise(on_line):
            if outer.closer == inner.closer and outer not in closers and inner in closers:
                closers[outer] = closers.pop(inner)
