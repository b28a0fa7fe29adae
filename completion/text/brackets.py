"""A tolerant scanner for what is open in half-typed code: brackets, strings and comments."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from completion.text.languages import Language
from completion.text.lines import depth, line_start

PAIRS = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True, eq=False)
class Opener:
    closer: str
    kind: Literal["bracket", "string", "comment", "interpolation"]
    source: str
    position: int
    ends_with_line: bool = False

    @property
    def line_depth(self) -> int:
        return depth(self.source[line_start(self.source, self.position) : self.position])


@dataclass(frozen=True)
class Closing:
    text: str
    start: int
    # None when nothing that it could close is open.
    opener: Opener | None

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Scan:
    """What is still open at the end of a text, outermost first, and each closer on the way."""

    open: tuple[Opener, ...]
    closings: tuple[Closing, ...]


def enclosing_text(stack: tuple[Opener, ...] | list[Opener]) -> Opener | None:
    """The string or comment that is open, if any."""
    inner = next((opener for opener in reversed(stack) if opener.kind != "bracket"), None)
    return None if inner and inner.kind == "interpolation" else inner


def scan(text: str, language: Language, already_open: tuple[Opener, ...] = ()) -> Scan:
    """Brackets count inside a string or comment too, as in `f"{x}"`, but only until it ends."""
    stack = list(already_open)
    closings: list[Closing] = []
    within = enclosing_text(stack)
    position = 0
    while match := _pattern(within, language).search(text, position):
        position = match.end()
        found, kind = match.group(), match.lastgroup
        if kind == "open":
            stack.append(Opener(PAIRS[found], "bracket", text, match.start()))
        elif kind == "code":
            stack.append(Opener(PAIRS[found[-1]], "interpolation", text, position - 1))
            within = None
        elif kind == "close":
            opener = _pop_to(found, stack)
            if opener or not within:
                closings.append(Closing(found, match.start(), opener))
            if opener and opener.kind == "interpolation":
                within = enclosing_text(stack)
        elif within and kind == "end":
            del stack[stack.index(within) :]
            if found != "\n":
                closings.append(Closing(found, match.start(), within))
            within = None
        elif kind != "skip":
            within = _text_opener(match, language)
            stack.append(within)
    return Scan(tuple(stack), tuple(closings))


def _pop_to(closer: str, stack: list[Opener]) -> Opener | None:
    for index in reversed(range(len(stack))):
        opener = stack[index]
        if opener.closer == closer:
            del stack[index:]
            return opener
        if opener.kind != "bracket":
            break
    return None


def _text_opener(match: re.Match[str], language: Language) -> Opener:
    text, start = match.string, match.start()
    if match.lastgroup == "block" and language.block_comment:
        return Opener(language.block_comment[1], "comment", text, start)
    if match.lastgroup == "line":
        return Opener("\n", "comment", text, start, ends_with_line=True)
    return Opener(match.group(), "string", text, start, match.group() in language.quotes)


_BRACKETS = r"(?P<open>[(\[{])|(?P<close>[)\]}])"
# A `'` after a word is an apostrophe, unless the word is a string prefix such as `f` or `rb`.
_APOSTROPHE = r"(?<=\w)(?<!\b[rbfuRBFUL])(?<!\b[rbfRBF]{2})'"


@cache
def _in_code(language: Language) -> re.Pattern[str]:
    quotes = sorted((*language.long_quotes, *language.quotes), key=len, reverse=True)
    groups = {
        "skip": "|".join(filter(None, (language.opaque, _APOSTROPHE))),
        "block": language.block_comment and re.escape(language.block_comment[0]),
        "line": language.line_comment and re.escape(language.line_comment),
        "quote": "|".join(map(re.escape, quotes)),
    }
    named = (f"(?P<{name}>{pattern})" for name, pattern in groups.items() if pattern)
    # The look-ahead lets the search pass over words and spaces without trying every group.
    return re.compile(rf"(?=[^\w\s])(?:{'|'.join((*named, _BRACKETS))})")


def _pattern(within: Opener | None, language: Language) -> re.Pattern[str]:
    if within is None:
        return _in_code(language)
    quote, code_start = language.interpolation or ("", "")
    code_start = code_start if quote == within.closer else ""
    return _in_text(within.closer, within.ends_with_line, within.kind == "string", code_start)


@cache
def _in_text(
    closer: str, ends_with_line: bool, has_escapes: bool, code_start: str
) -> re.Pattern[str]:
    escape = r"(?P<skip>\\[\s\S])|" if has_escapes else ""
    line_end = r"|\n" if ends_with_line else ""
    code = f"(?P<code>{re.escape(code_start)})|" if code_start else ""
    return re.compile(f"{escape}{code}(?P<end>{re.escape(closer)}{line_end})|{_BRACKETS}")
