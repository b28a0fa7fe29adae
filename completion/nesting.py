"""What is open at the cursor, and which closers after the cursor already belong to it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from completion.brackets import Closing, Opener, enclosing_text, scan
from completion.languages import Language
from completion.lines import depth, line_start

# How much is scanned above the cursor's line, of that line, and after the cursor.
_ABOVE, _LINE, _AFTER = 12_000, 1_000, 2_000

# Lines at which no string or comment is open, so a scan can begin there.
_DEFINITION = re.compile(
    r"^(?:[ \t]*(?:async )?def \w+\(|(?:class|function|func|fn|impl) .*[{:]$)", re.MULTILINE
)


@dataclass(frozen=True)
class Nesting:
    open: tuple[Opener, ...]
    opened_on_line: tuple[Opener, ...]
    # Places count from the cursor.
    closers: dict[Opener, Closing]
    # The next closer belongs to nothing before the cursor, so a suggestion may open its pair.
    has_spare_closer: bool


def nesting_at(before: str, after: str, language: Language) -> Nesting:
    start = line_start(before, len(before))
    above = _open_after(before[max(start - _ABOVE, 0) : start], language)
    stack = scan(before[start:][-_LINE:], language, above).open
    on_line = tuple(opener for opener in stack if opener not in above)
    after = after[:_AFTER]
    candidates = _closers_in(after, stack, language)
    closers = _pair_up(stack, candidates, after)
    _leave_innermost_unclosed(on_line, closers)
    first = candidates[0] if candidates else None
    is_spare = first and not after[: first.start].strip() and first not in closers.values()
    return Nesting(stack, on_line, closers, bool(is_spare))


@lru_cache(maxsize=8)
def _open_after(text: str, language: Language) -> tuple[Opener, ...]:
    start = max((match.start() for match in _DEFINITION.finditer(text)), default=0)
    return scan(text[start:], language).open


def _closers_in(after: str, stack: tuple[Opener, ...], language: Language) -> list[Closing]:
    """The closers that pair with nothing after the cursor."""
    within = enclosing_text(stack)
    if within and within.kind == "string" and within.ends_with_line:
        if within.closer not in after.partition("\n")[0]:
            stack = stack[: stack.index(within)]  # The quote was not auto-closed.
    closings = scan(after, language, stack).closings
    return [closing for closing in closings if closing.opener is None or closing.opener in stack]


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
        for outer, inner in zip(on_line, on_line[1:], strict=False):
            if outer.closer == inner.closer and outer not in closers and inner in closers:
                closers[outer] = closers.pop(inner)
