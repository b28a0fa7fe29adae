import re

from completion.brackets import enclosing_text, scan
from completion.cursor import Cursor
from completion.suggestion import Suggestion

_CHATTER = re.compile(
    r"\s*(?:(?:Sure|Certainly|Of course)[,!.]|Here(?:'s| is| are) |I(?:'m| am) sorry|The (?:completed|missing) code )"
)
_OPENING = re.compile(r"[ \t]*```[\w+#.-]*[ \t]*(?:\n|\Z)")
_FENCE = re.compile(r"^[ \t]*```|```[ \t]*$", re.MULTILINE)


def unwrap_chat(suggestion: Suggestion, cursor: Cursor) -> Suggestion:
    """Keeps only the code of an answer that came in a Markdown fence, or with words around it."""
    text = suggestion.text
    if cursor.language.is_prose or enclosing_text(cursor.nesting.open):
        return suggestion
    # In markup and templates, a sentence may be just what is wanted.
    is_chatter = _CHATTER.match(text) and not cursor.line_before.rstrip().endswith(">")
    opening = _OPENING.search(text) if "```" in text else None
    if opening and (is_chatter or not text[: opening.start()].strip()):
        suggestion = _without_restatement(suggestion.spliced(0, opening.end()), cursor)
    elif is_chatter and cursor.language.line_comment and cursor.language_id != "yaml":
        return suggestion.until(0)
    return _until_closing_fence(suggestion, cursor)


def _without_restatement(suggestion: Suggestion, cursor: Cursor) -> Suggestion:
    """A fenced answer often begins again at the start of the line, or of the function."""
    recent = cursor.before[-2000:]
    for start in (0, *(match.end() for match in re.finditer(r"\n|^[ \t]+", recent, re.MULTILINE))):
        restated = recent[start:]
        if restated.strip() and suggestion.text.startswith(restated):
            return suggestion.spliced(0, len(restated))
        if restated.startswith(suggestion.text):
            return suggestion.until(0)
    return suggestion


def _until_closing_fence(suggestion: Suggestion, cursor: Cursor) -> Suggestion:
    for fence in _FENCE.finditer(suggestion.text):
        code = suggestion.text[: fence.start()]
        if not enclosing_text(scan(code, cursor.language, cursor.nesting.open).open):
            return suggestion.until(len(code))
    return suggestion
