"""The changed lines of one staged file."""

import re
import time
from contextlib import suppress
from difflib import Match, SequenceMatcher
from functools import lru_cache
from pathlib import Path
from typing import Any

from completion.text.lines import with_lf
from completion.workspace.commit.objects import store_in, text_in
from completion.workspace.commit.staged import Version

_MOST_LINES, _MOST_KEPT, _LONGEST_LINE = 10_000, 400, 160
_PATIENCE_S = 0.25
# As git has it by default.
_HEADER = re.compile(r"[A-Za-z_$]")


class _Matcher(SequenceMatcher[str]):
    """It gives up, for some files take time that grows with the cube of their length."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._deadline = time.thread_time() + _PATIENCE_S
        super().__init__(None, old, new)

    def find_longest_match(self, *span: Any, **named: Any) -> Match:
        if time.thread_time() > self._deadline:
            raise TimeoutError
        return super().find_longest_match(*span, **named)


@lru_cache(maxsize=32)
def hunks(common: Path, old: Version | None, new: Version) -> tuple[str, ...]:
    """The first lines of a unified diff. Empty for a file that is binary or too large."""
    # Dulwich has no common error for a damaged object.
    with suppress(Exception), store_in(common) as store:
        before, after = text_in(store, old.id) if old else "", text_in(store, new.id)
        if before is None or after is None:
            return ()
        a, b = (with_lf(text).splitlines() for text in (before, after))
        if max(len(a), len(b)) <= _MOST_LINES:
            return (*(line[:_LONGEST_LINE].rstrip() for line in _lines(a, b)[:_MOST_KEPT]),)
    return ()


def _lines(old: list[str], new: list[str]) -> list[str]:
    lines: list[str] = []
    for group in _Matcher(old, new).get_grouped_opcodes(1):
        # Line numbers would cost tokens, and tell the model nothing.
        lines.append(f"@@ {next(filter(_HEADER.match, reversed(old[: group[0][1]])), '')}")
        for kind, old_start, old_end, new_start, new_end in group:
            if kind == "equal":
                lines += (f" {line}" for line in old[old_start:old_end])
            else:
                lines += (f"-{line}" for line in old[old_start:old_end])
                lines += (f"+{line}" for line in new[new_start:new_end])
    return lines
