import re

from completion.brackets import scan
from completion.cursor import Cursor
from completion.suggestion import Suggestion


def drop_overlap(suggestion: Suggestion, cursor: Cursor) -> Suggestion:
    """Does not write again what the line already has after the cursor."""
    rest = cursor.line_after[suggestion.replaces :][: len(suggestion.text)].rstrip()
    if not rest:
        return suggestion
    text = suggestion.text.rstrip()
    whole_rest = cursor.line_after[suggestion.replaces :].rstrip()
    for length in range(min(len(rest), len(text)), 0, -1):
        ends_inside_word = re.fullmatch(r"\w\w", whole_rest[length - 1 : length + 1])
        if text.endswith(rest[:length]) and not ends_inside_word:
            if not _closes_its_own(text, len(text) - length, cursor):
                return suggestion.until(len(text) - length)

    # The model finished the line itself, and went on below it.
    first_line, line_break, _ = text.partition("\n")
    if line_break and cursor.has_text_after and first_line.endswith(whole_rest):
        start = len(first_line) - len(whole_rest)
        if not _closes_its_own(first_line, start, cursor) and not _reopens(text, whole_rest):
            return suggestion.replacing(suggestion.replaces + len(whole_rest))
    return suggestion


def _closes_its_own(text: str, start: int, cursor: Cursor) -> bool:
    """Whether `text[start:]` has a closer that the document's text could not stand for."""
    nesting = cursor.nesting
    for closing in scan(text, cursor.language, nesting.open).closings:
        opener = closing.opener
        if closing.end <= start or opener is None or opener in nesting.closers:
            continue
        if (opener in nesting.open or opener.position < start) and not nesting.has_spare_closer:
            return True
    kept, overlap = text[:start], text[start:]
    if tag := re.match(r"\s*(</[\w:.-]*>)", overlap):
        return _unclosed_tags(kept, tag.group(1)) > 0
    return overlap.startswith(">") and len(re.findall(r"\w<", kept)) > kept.count(">")


def _reopens(text: str, rest: str) -> bool:
    """In `a</li>` … `<li>b`, the last item takes over the tag that is already there."""
    tag = re.match(r"\s*(</[\w:.-]*>)", rest)
    return tag is not None and _unclosed_tags(text, tag.group(1)) == 0


def _unclosed_tags(text: str, closing_tag: str) -> int:
    opened = re.findall(rf"<{re.escape(closing_tag[2:-1])}(?:\s[^<>]*)?(?<!/)>", text)
    return len(opened) - text.count(closing_tag)
