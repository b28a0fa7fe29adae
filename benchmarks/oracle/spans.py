"""The ways to cut a span from a file, as a user would have left it."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass

from completion.text.lines import depth, indentation

_CLOSERS = {"(": ")", "[": "]", "{": "}", '"': '"', "'": "'"}
_PLACE = re.compile(r"(?<=[\s(\[{.,=\"'<])\S|(?<=\w\w)\w")
_MOST_LINES = 30
# At its header's depth, such a line is still part of a block.
_CLAUSE = r"else|elif|elsif|elseif|except|catch|finally|rescue|ensure|when|then|do|exception"
_END = r"end|fi|done|esac|end(?:if|foreach|for|while|function|macro|try)"
PART_OF_BLOCK = re.compile(
    rf"\s*(?:[)\]{{}}>]|/>|</|\\end|(?:{_CLAUSE}|{_END})\b(?! ?[=.]))",
    re.IGNORECASE,
)
_LAST_OF_BLOCK = re.compile(rf"\s*(?:[)\]}}]+[;,]?$|/>$|</|\\end|\{{/|(?:{_END})\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Span:
    before: str
    after: str
    model_says: str
    file: str


def open_pairs(text: str) -> list[tuple[int, str]] | None:
    """The places and closers of what a line leaves open. None unless that is plain to see."""
    stack: list[tuple[int, str]] = []
    for found in re.finditer(r"""\\.|(?<=\w)'(?=\w)|[()\[\]{}"']""", text):
        mark, is_in_string = found[0], bool(stack) and stack[-1][1] in "\"'"
        if mark[0] == "\\" or (
            mark == "'" and re.fullmatch(r"\w'\w", text[found.start() - 1 :][:3])
        ):
            continue
        if stack and mark == stack[-1][1]:
            stack.pop()
        elif is_in_string:
            continue
        elif mark in _CLOSERS:
            stack.append((found.start(), _CLOSERS[mark]))
        else:
            return None
    return stack


def _place_in(line: str, rng: random.Random) -> int:
    start = len(indentation(line))
    return rng.choice([start, *(found.start() for found in _PLACE.finditer(line, start))])


def _span(lines: list[str], rows: range, column: int, kept: str, says: str | None = None) -> Span:
    """`kept` follows the cursor on its line. The model writes to the last row's end."""
    before = "\n".join([*lines[: rows.start], lines[rows.start][:column]])
    after = "\n".join([kept, *lines[rows.stop :]])
    rest = "\n".join(lines[rows.start : rows.stop])[column:]
    return Span(before, after, rest if says is None else says, "\n".join(lines))


def to_line_end(lines: list[str], row: int, rng: random.Random) -> Span | None:
    return _span(lines, range(row, row + 1), _place_in(lines[row], rng), "")


def _pair_in(line: str, rng: random.Random) -> tuple[int, int, str] | None:
    """The start and end of a pair's content, and the closers that are owed at its start."""
    starts = [found.end() for found in re.finditer(r"""[(\[{"']""", line)]
    if not starts or open_pairs(line) != []:
        return None
    start = rng.choice(starts)
    stack = open_pairs(line[:start])
    if not stack or stack[-1][0] != start - 1:
        return None
    ends = (
        n for n in range(start, len(line)) if not line[n + 1 : n + 2].isalnum() or line[n] != "'"
    )
    end = next((n for n in ends if stack[-1] not in (open_pairs(line[: n + 1]) or [])), start)
    owed = "".join(closer for _, closer in reversed(stack))
    return (start, end, owed) if line[start:end].strip() and line[end] == owed[0] else None


def inside_pair(lines: list[str], row: int, rng: random.Random) -> Span | None:
    line = lines[row]
    if pair := _pair_in(line, rng):
        start, end, _ = pair
        return _span(lines, range(row, row + 1), start, line[end:], line[start:end])
    return None


def through_closers(lines: list[str], row: int, rng: random.Random) -> Span | None:
    """After the cursor stand the editor's closers, or all the rest of the line."""
    if pair := _pair_in(lines[row], rng):
        start, end, owed = pair
        return _span(lines, range(row, row + 1), start, rng.choice((owed, lines[row][end:])))
    return None


def half_typed_block(lines: list[str], row: int, rng: random.Random) -> Span | None:
    header, last = lines[row], row
    if PART_OF_BLOCK.match(header):
        return None
    for number in range(row + 1, len(lines)):
        line = lines[number]
        is_level = depth(line) == depth(header) and PART_OF_BLOCK.match(line)
        if line.strip() and depth(line) <= depth(header) and not is_level:
            break
        last = number if line.strip() else last
        if is_level and _LAST_OF_BLOCK.match(line):
            break
    has_body = any(line.strip() and depth(line) > depth(header) for line in lines[row : last + 1])
    block = "\n".join(lines[row : last + 1])
    is_whole = all(
        block.count(opener) == block.count(closer) for opener, closer in ("()", "[]", "{}")
    )
    # Where tabs and spaces mix, depth tells nothing.
    is_mixed = "\n\t" in f"\n{block}" and "\n " in f"\n{block}"
    if not (has_body and is_whole) or block.count('"') % 2 or is_mixed or last - row > _MOST_LINES:
        return None
    return _span(lines, range(row, last + 1), _place_in(header, rng), "")


KINDS: dict[str, Callable[[list[str], int, random.Random], Span | None]] = {
    "line end": to_line_end,
    "inside a pair": inside_pair,
    "through closers": through_closers,
    "block": half_typed_block,
}


def sample(texts: list[str], kind: str, count: int, rng: random.Random) -> list[Span]:
    spans: list[Span] = []
    for _ in range(count * 200):
        lines = rng.choice(texts).split("\n")
        row = rng.randrange(len(lines))
        if 3 <= len(lines[row].strip()) <= 200 and (span := KINDS[kind](lines, row, rng)):
            spans.append(span)
        if len(spans) == count:
            break
    return spans
