"""The part of a prompt that stays the same while the user types.

The prefix ends at an anchor, the start of the line where typing began. What has been typed since
goes after the last marker, as a middle that the model has already begun. So the prompt only
grows at its end, and the KV cache holds all of it.
"""

import re
from dataclasses import dataclass

from backends.interface import Text
from completion.prompt.layouts import Layouts
from completion.prompt.window import CHARACTERS_PER_TOKEN
from completion.text.cursor import CursorContext

# What editors put after the cursor unasked. It stays out of the prompt; the model writes its own.
_AUTO_CLOSED = re.compile(r"""(?:[\s)\]}"'`;,:]|</[\w.:-]*>|\*/|-?->|>)*""")
_MOST_AUTO_CLOSED = 400


def is_auto_closed(text: str) -> bool:
    return len(text) <= _MOST_AUTO_CLOSED and bool(_AUTO_CLOSED.fullmatch(text))


@dataclass(frozen=True, eq=False)
class Frame:
    path: str
    prefix: str
    suffix: str
    # Whether nothing comes before the prefix, and nothing after the suffix.
    starts_file: bool
    ends_file: bool
    layouts: Layouts
    typed_budget: int

    def typed_at(self, cursor: CursorContext) -> Text | None:
        """The text from the anchor to the cursor, or None if the frame no longer fits there."""
        if cursor.path != self.path or not self._is_suffix_of(cursor):
            return None
        before = cursor.before
        earliest = len(before) - self.typed_budget * CHARACTERS_PER_TOKEN - len(self.prefix)
        if self.starts_file:
            start = 0 if earliest <= 0 and before.startswith(self.prefix) else -1
        elif self.prefix:
            start = before.rfind(self.prefix, max(earliest, 0))
        else:
            start = len(before) - len(cursor.line_before)
        if start < 0:
            return None
        return Text(before[start + len(self.prefix) :], self.typed_budget, cut="start")

    def _is_suffix_of(self, cursor: CursorContext) -> bool:
        after = cursor.after
        if self.ends_file:
            start = len(after) - len(self.suffix) if after.endswith(self.suffix) else -1
        else:
            start = after.find(self.suffix, 0, len(self.suffix) + _MOST_AUTO_CLOSED)
        return start >= 0 and is_auto_closed(after[:start])


@dataclass(frozen=True)
class Prompt:
    frame: Frame
    typed: Text
