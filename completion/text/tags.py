"""Markup tags, which nest as brackets do."""

import re

_CLOSING_TAG = re.compile(r"\s*</([\w:.-]*)>")


def times_left_open(text: str, closing: str) -> int | None:
    """How often `text` leaves open the tag that `closing` starts by closing. None if no tag."""
    tag = _CLOSING_TAG.match(closing)
    if tag is None:
        return None
    opened = re.findall(rf"<{re.escape(tag[1])}(?:\s[^<>]*)?(?<!/)>", text)
    return len(opened) - text.count(f"</{tag[1]}>")
