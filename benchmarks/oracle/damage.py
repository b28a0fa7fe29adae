"""What accepting a span's own text does to the file."""

from collections import Counter
from typing import Literal

from benchmarks.oracle.spans import PART_OF_BLOCK, Span
from completion.text.lines import depth

Outcome = Literal["whole", "first part", "hidden", "damaged"]


def outcome(span: Span, document: str | None) -> Outcome:
    if document is None:
        return "hidden"
    if _trimmed(document) == _trimmed(span.file):
        return "whole"
    return "first part" if _is_clean_first_part(span, document) else "damaged"


def _trimmed(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n")]


def _is_clean_first_part(span: Span, document: str) -> bool:
    """Only whole statements are missing, from the span's end."""
    written = document[len(span.before) :].removesuffix(span.after)
    if not document.endswith(span.after) or not span.model_says.startswith(written):
        return False
    missing = span.model_says[len(written) :]
    if not missing.lstrip(" ").startswith("\n") or span.after.partition("\n")[0]:
        return False
    header = span.before.rpartition("\n")[2]
    next_line = next(line for line in missing.split("\n") if line.strip())
    counts = Counter(missing)
    is_balanced = all(counts[opener] == counts[closer] for opener, closer in ("()", "[]", "{}"))
    header += span.model_says.partition("\n")[0]
    return is_balanced and depth(next_line) <= depth(header) and not PART_OF_BLOCK.match(next_line)
