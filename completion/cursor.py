"""The place at which a suggestion is wanted."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from completion.languages import Language, language
from completion.lines import filled_lines, line_start, with_lf
from completion.nesting import Nesting, nesting_at

# The characters that are looked at on each side, so that a file's size costs nothing.
REACH_BEFORE, REACH_AFTER = 64_000, 24_000
# And at its start, for the imports.
HEAD_LENGTH = 6_000


@dataclass(frozen=True)
class OpenFile:
    path: str
    language_id: str
    # With LF line ends.
    read: Callable[[], str]
    edited_line: int | None = None


@dataclass(frozen=True)
class Cursor:
    """`before` and `after` have LF line ends. `path` is relative to the workspace if inside it."""

    path: str
    language_id: str
    before: str
    after: str
    # Whether the whole document contains a string. It may be slow, and is rarely called.
    spells: Callable[[str], bool]
    # The workspace's other open documents, the last edited first.
    neighbours: Callable[[], list[OpenFile]] = list
    # The file's start, where `before` does not reach it.
    far_head: str = ""

    @classmethod
    def in_text(cls, text: str, offset: int, path: str, language_id: str) -> "Cursor":
        before = text[max(offset - REACH_BEFORE, 0) : offset].removeprefix("\ufeff")
        after = text[offset : offset + REACH_AFTER]
        far_head = with_lf(text[:HEAD_LENGTH]) if offset > REACH_BEFORE else ""
        return cls(
            path, language_id, with_lf(before), with_lf(after), text.__contains__, far_head=far_head
        )

    @cached_property
    def language(self) -> Language:
        return language(self.language_id)

    @property
    def head(self) -> str:
        return self.far_head or self.before[:HEAD_LENGTH]

    @cached_property
    def line_before(self) -> str:
        return self.before[line_start(self.before, len(self.before)) :]

    @cached_property
    def line_after(self) -> str:
        return self.after.partition("\n")[0]

    @cached_property
    def lines_above(self) -> list[str]:
        """The nearest lines that are not blank, in the document's order."""
        above = self.before[: len(self.before) - len(self.line_before)][-2000:]
        return [line.rstrip() for line in above.split("\n") if line.strip()][-8:]

    @cached_property
    def lines_below(self) -> list[str]:
        """The nearest lines that are not blank."""
        below = self.after[len(self.line_after) :][:4000]
        return [line.group().rstrip() for line in islice(filled_lines(below), 40)]

    @cached_property
    def nesting(self) -> Nesting:
        return nesting_at(self.before, self.after, self.language)

    @cached_property
    def closers_end(self) -> int:
        """The end of the run of closers that directly follows the cursor and belongs to it."""
        end = 0
        for closing in sorted(self.nesting.closers.values(), key=lambda closing: closing.start):
            if self.after[end : closing.start].strip(" \t"):
                break
            end = closing.end
        return end

    @cached_property
    def has_text_after(self) -> bool:
        """Whether the line goes on with more than closers and a final `;`, `,` or `:`."""
        return not re.fullmatch(r"\s*[;,:]?\s*", self.line_after[self.closers_end :])
