from completion.text.cursor import CursorContext
from completion.types import Suggestion


def uncover_closers(suggestion: Suggestion, cursor: CursorContext) -> Suggestion:
    """A comment that ends the suggestion must not swallow the closers after the cursor."""
    text, rest = suggestion.text, cursor.line_after[suggestion.replaces :].rstrip()
    if not rest or cursor.has_text_after:
        return suggestion
    comment = cursor.nesting.scan(text).within
    if not comment or comment.closer != "\n" or not comment.is_own:
        return suggestion
    code = text[: comment.position].rstrip()
    if code and len(code) == comment.position:
        return suggestion  # As in `url(http://…)`.
    if rest in (";", ",", ":") and code.endswith(rest):
        return suggestion.replacing(suggestion.replaces + len(rest))
    return suggestion.until(len(code))
