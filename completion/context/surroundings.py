"""The parts of the cursor's own file that matter even when they are far above it."""

import re

from completion.context.names import DEFINITION, IMPORT
from completion.cursor import Cursor
from completion.lines import depth

_CLOSES_SIGNATURE = re.compile(r"\s*[)>\]]")


def enclosing_headers(before: str) -> list[str]:
    """The first lines of the classes and functions around the end of `before`, outermost first."""
    *above, line = before.split("\n")
    headers, level = [], depth(line)
    for text in reversed(above):
        if not level:
            break
        if text.strip() and depth(text) < level and not _CLOSES_SIGNATURE.match(text):
            level = depth(text)
            if DEFINITION.match(text):
                headers.append(text[:200])
    return headers[::-1]


def out_of_sight(cursor: Cursor, prefix: str, length: int) -> str:
    """The imports and enclosing headers that `prefix` lacks, in at most `length` characters."""
    headers = [header for header in enclosing_headers(cursor.before) if header not in prefix]
    imports = [" ".join(line.split()) for line in IMPORT.findall(cursor.head) if line not in prefix]
    kept: list[str] = []
    # A project's own imports come last, and say the most.
    for line in reversed(imports + headers):
        if len(line) < length:
            kept.append(line)
            length -= len(line) + 1
    return "\n".join(reversed(kept))
