import re

from completion.text.cursor import CursorContext
from completion.text.delimiters import Closing
from completion.types import Suggestion


def share_closers(suggestion: Suggestion, cursor: CursorContext) -> Suggestion:
    """A closer that pairs with an opener before the cursor stands for the one already there.

    If that one is next to the cursor, the suggestion replaces it. Otherwise the suggestion ends
    before its own, so the user's closers are never lost or doubled.
    """
    shared: list[Closing] = []
    replaces = 0
    for written, existing in cursor.nesting.doubled_closers(suggestion.text):
        between = cursor.after[replaces : existing.start]
        is_next = not between.strip(" \t") and existing.end <= cursor.closers_end
        goes_through = _writes_through(suggestion, written, between, shared)
        if written.text != existing.text or not (is_next or goes_through):
            suggestion = suggestion.until(max(written.start, 0))
            break
        shared.append(written)
        replaces = existing.end
    if not shared:
        return suggestion

    suggestion = _without_surplus(suggestion, shared[-1], cursor)
    rest = cursor.line_after[replaces:].rstrip()
    tail = suggestion.text[shared[-1].end :].rstrip()
    if not rest or not tail or replaces < cursor.closers_end:
        return suggestion.replacing(replaces)
    first_line = tail.partition("\n")[0]
    if first_line == rest or tail == rest or _is_woven_into(rest, first_line, cursor):
        return suggestion.replacing(replaces + len(rest))
    if rest.startswith(tail):
        return suggestion.until(shared[-1].end).replacing(replaces)
    if "\n" not in tail and _can_follow(rest, tail, cursor):
        return suggestion.replacing(replaces)
    return suggestion.until(max(shared[0].start, 0))


def _writes_through(
    suggestion: Suggestion, written: Closing, between: str, shared: list[Closing]
) -> bool:
    """Whether the model repeats the line up to its closer, and that is not all it does."""
    text = suggestion.text
    has_more = shared or text[written.end :].strip() or (suggestion.caret or 0) >= written.end
    start = shared[-1].end if shared else 0
    return bool(has_more) and "\n" not in between and text.endswith(between, start, written.start)


def _without_surplus(suggestion: Suggestion, last: Closing, cursor: CursorContext) -> Suggestion:
    """Cuts where the model writes its last closer once more, with nothing left to close."""
    closings = cursor.nesting.scan(suggestion.text).closings
    is_repeated = Closing(last.text, last.key, last.end, None) in closings
    return suggestion.until(last.end) if is_repeated else suggestion


def _is_woven_into(rest: str, line: str, cursor: CursorContext) -> bool:
    """Whether `line` is `rest` with something put in, as `>text</a>` is of `></a>`."""
    if len(line) < len(rest) or any(o.is_own for o in cursor.nesting.scan(cursor.line_after).open):
        return False
    return any(
        line.startswith(rest[:split])
        and line.endswith(rest[split:])
        and not (split and re.fullmatch(r"\w\w", line[split - 1 : split + 1]))
        for split in range(len(rest) + 1)
    )


def _can_follow(rest: str, tail: str, cursor: CursorContext) -> bool:
    comment = cursor.language.line_comment
    is_comment = bool(comment and rest.lstrip().startswith(comment))
    return is_comment or (rest in (";", ",", ":") and not re.search(r"[;,:{]$", tail))
