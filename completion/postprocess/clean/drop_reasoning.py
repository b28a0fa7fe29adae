import re

from completion.text.cursor import CursorContext
from completion.types import Suggestion

_TAG = re.compile(r"<(/?)(think|thinking|thought|reasoning|tool_call)>")


def drop_reasoning(suggestion: Suggestion, cursor: CursorContext) -> Suggestion:
    """Keeps what a model writes before `<think>`, or if that is nothing, after `</think>`."""
    while (tag := _TAG.search(suggestion.text)) and not cursor.spells(f"<{tag[2]}>"):
        if suggestion.text[: tag.start()].strip() and not tag[1]:
            return suggestion.until(tag.start())
        end = re.compile(rf"</{tag[2]}>\n*").search(suggestion.text, tag.start())
        if end is None:
            return suggestion.until(0)
        if tag[1] and not suggestion.text[end.end() :].strip():
            return suggestion.until(tag.start())
        suggestion = suggestion.spliced(0, end.end())
    return suggestion
