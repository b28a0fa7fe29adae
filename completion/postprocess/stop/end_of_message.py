import re

from completion.postprocess.stop.watch import Watch

# Past any quotation of the message's own, which starts after a space or a bracket.
_TO_CLOSING_QUOTE = re.compile(r'(?:[^"]|(?<![^\s(\[])"(?=\S)[^"]*(?:"|\Z))*+"')


def end_of_message(watch: Watch) -> int | None:
    """Stops a commit message at the closing quote, for its prompt has it in `git commit -m "…"`."""
    cursor = watch.cursor
    if not cursor.is_commit_message:
        return None
    typed = cursor.line_before[-1000:]
    # A quote that the user has typed by itself, as in `5"`, has ended nothing.
    closing = _TO_CLOSING_QUOTE.match(typed + watch.text)
    while closing and closing.end() <= len(typed):
        closing = _TO_CLOSING_QUOTE.match(closing.string, closing.end())
    return closing.end() - 1 - len(typed) if closing else None
