import re

from completion.text.brackets import Closing, Opener, scan
from completion.text.cursor import CursorContext
from completion.types import Suggestion


def share_closers(suggestion: Suggestion, cursor: CursorContext) -> Suggestion:
    """A closer that pairs with an opener before the cursor stands for the one already there.

    If that one is next to the cursor, the suggestion replaces it. Otherwise the suggestion ends
    before its own, so the user's closers are never lost or doubled.
    """
    shared: list[Closing] = []
    replaces = 0
    for written, existing in _doubled_closers(suggestion.text, cursor):
        between = cursor.after[replaces : existing.start]
        is_next = not between.strip(" \t") and existing.end <= cursor.closers_end
        if not is_next and not _writes_through(suggestion, written, between):
            suggestion = suggestion.until(written.start)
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
    if not scan(rest, cursor.language).open:
        if _is_woven_into(rest, tail.partition("\n")[0]):
            return suggestion.replacing(replaces + len(rest))
        if "\n" not in tail and _can_follow(rest, tail, cursor):
            return suggestion.replacing(replaces)
    return suggestion.until(shared[0].start)


def _writes_through(suggestion: Suggestion, written: Closing, between: str) -> bool:
    """Whether the model repeats the line up to its closer, and has more to add after that."""
    text = suggestion.text
    has_more = text[written.end :].strip() or (suggestion.caret or 0) >= written.end
    return bool(has_more) and "\n" not in between and text.endswith(between, 0, written.start)


def _without_surplus(suggestion: Suggestion, last: Closing, cursor: CursorContext) -> Suggestion:
    """Cuts where the model writes its last closer once more, with nothing left to close."""
    closings = scan(suggestion.text, cursor.language, cursor.nesting.open).closings
    is_repeated = Closing(last.text, last.end, None) in closings
    return suggestion.until(last.end) if is_repeated else suggestion


def _is_woven_into(rest: str, line: str) -> bool:
    """Whether `line` is `rest` with something put in, as `>text</a>` is of `></a>`."""
    return len(line) >= len(rest) and any(
        line.startswith(rest[:split])
        and line.endswith(rest[split:])
        and not (split and re.fullmatch(r"\w\w", line[split - 1 : split + 1]))
        for split in range(len(rest) + 1)
    )


def _can_follow(rest: str, tail: str, cursor: CursorContext) -> bool:
    comment = cursor.language.line_comment
    is_comment = bool(comment and rest.lstrip().startswith(comment))
    return is_comment or (rest in (";", ",", ":") and not re.search(r"[;,:{]$", tail))


def _doubled_closers(text: str, cursor: CursorContext) -> list[tuple[Closing, Closing]]:
    """Each closer in `text` that the document has too, with the document's."""
    result = scan(text, cursor.language, cursor.nesting.open)
    closed_at = {closing.opener: closing for closing in result.closings}
    own = [o for o in (*closed_at, *result.open) if o and o not in cursor.nesting.open]

    def outlasts_its_line(opener: Opener) -> bool:
        return opener not in closed_at or "\n" in text[opener.position : closed_at[opener].start]

    # In `} else {`, the new block takes over the closer that the old one had.
    heirs = [opener for opener in own if outlasts_its_line(opener)]
    events: list[Closing | Opener] = [*result.closings, *heirs]
    events.sort(key=lambda event: event.start if isinstance(event, Closing) else event.position)

    existing = dict(cursor.nesting.closers)
    doubled: list[tuple[Closing, Closing]] = []
    for event in events:
        if isinstance(event, Opener):
            if doubled and doubled[-1][1].text == event.closer:
                existing[event] = doubled.pop()[1]
        elif event.opener in existing:
            doubled.append((event, existing[event.opener]))
    return doubled
