import re

from completion.text.brackets import scan
from completion.text.cursor import CursorContext
from completion.text.tags import times_left_open
from completion.types import Suggestion


def drop_overlap(suggestion: Suggestion, cursor: CursorContext) -> Suggestion:
    """Does not write again what the line already has after the cursor."""
    rest = cursor.line_after[suggestion.replaces :][: len(suggestion.text)].rstrip()
    if not rest:
        return suggestion
    text = suggestion.text.rstrip()
    whole_rest = cursor.line_after[suggestion.replaces :].rstrip()
    for length in range(min(len(rest), len(text)), 0, -1):
        ends_inside_word = re.fullmatch(r"\w\w", whole_rest[length - 1 : length + 1])
        start = len(text) - length
        if (
            text.endswith(rest[:length])
            and not ends_inside_word
            and not _closes_its_own(text, start, cursor)
            and not _only_looks_closed(text, start, suggestion.replaces, cursor)
        ):
            if (suggestion.caret or 0) > start:
                return suggestion.until(len(text)).replacing(suggestion.replaces + length)
            return suggestion.until(start)

    # The model finished the line itself, and went on below it.
    first_line, line_break, _ = text.partition("\n")
    if line_break and cursor.has_text_after and first_line.endswith(whole_rest):
        start = len(first_line) - len(whole_rest)
        # In `a</li>` … `<li>b`, the last item takes over the tag that is already there.
        reopens = times_left_open(text, whole_rest) == 0
        if not _closes_its_own(first_line, start, cursor) and not reopens:
            return suggestion.replacing(suggestion.replaces + len(whole_rest))
    return suggestion


def _closes_its_own(text: str, start: int, cursor: CursorContext) -> bool:
    """Whether `text[start:]` has a closer that the document's text could not stand for."""
    nesting = cursor.nesting
    result = scan(text, cursor.language, nesting.open)
    # What the suggestion leaves open has first claim on a spare closer.
    is_spare = nesting.has_spare_closer and all(opener in nesting.open for opener in result.open)
    for closing in result.closings:
        opener = closing.opener
        if closing.end <= start or opener is None or opener in nesting.closers:
            continue
        if (opener in nesting.open or opener.position < start) and not is_spare:
            return True
    kept, overlap = text[:start], text[start:]
    if (open_tags := times_left_open(kept, overlap)) is not None:
        return open_tags > 0
    return overlap.startswith(">") and len(re.findall(r"\w<", kept)) > kept.count(">")


def _only_looks_closed(text: str, start: int, replaced: int, cursor: CursorContext) -> bool:
    """Whether the document has a closer where `text[start:]` has an escaped or opening quote."""
    nesting = cursor.nesting
    written = {closing.start for closing in scan(text, cursor.language, nesting.open).closings}
    existing = (closing.start - replaced + start for closing in nesting.closers.values())
    return any(start <= place < len(text) and place not in written for place in existing)
