"""What a suggestion leaves open, and the text that closes it."""

from collections.abc import Sequence

from completion.text.above import is_carried
from completion.text.cursor import CursorContext
from completion.text.delimiters import Opener
from completion.text.tags import end_tag_of


def left_open(text: str, cursor: CursorContext) -> list[Opener]:
    """The brackets, tags, blocks, strings and comments that nothing after the cursor closes.

    Those that the cursor's line opened count too. The outermost comes first.
    """
    return [o for o in cursor.nesting.unclosed(text) if not o.is_loose and o.closer.strip()]


def closing_of(openers: Sequence[Opener], text: str, cursor: CursorContext) -> str:
    """It goes straight after `text`, and has its own line breaks and indentation."""
    is_in_comment = any(opener.closer == "\n" for opener in cursor.nesting.scan(text).open)
    closing = ""
    for opener in reversed(openers):
        written = text + closing
        if _closes_below(opener, written, cursor) or (is_in_comment and not closing):
            indent = "" if opener.is_verbatim and cursor.language.lexer == "bash" else opener.indent
            closing += ("" if written.endswith("\n") else "\n") + indent
        closing += opener.closer
        if opener.kind == "tag":
            closing += end_tag_of(opener, cursor.language)
    return closing


def _closes_below(opener: Opener, written: str, cursor: CursorContext) -> bool:
    """Whether its closer gets a line of its own: what it holds does not start on its line."""
    if opener.kind == "block" or opener.is_verbatim:
        return True
    if cursor.language.is_lisp or opener.ends_with_line:
        return False
    if is_carried(opener):
        return True
    inside = (cursor.line_before + written)[len(cursor.line_before) + opener.position :]
    first_line, line_break, _ = inside.partition("\n")
    if opener.is_text:
        return bool(line_break)
    return len(first_line.strip()) == 1 and (bool(line_break) or opener.closer == "}")
