"""What the editor's own language server has said about a place."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from completion.text.cursor import CursorContext

_PLACE_LENGTH, _LONGEST_CALL = 300, 2000


@dataclass(frozen=True, eq=False)
class Hint:
    """The members that can follow a dot, or the signature of the call that a bracket opens."""

    path: str
    # The text that leads up to the place, by which it is found again.
    before: str
    # Where the type or the function is defined. Empty if that is unknown.
    files: tuple[Path, ...]
    # With their types or signatures, where the language server has told them.
    members: Mapping[str, str] = field(default_factory=dict)
    is_complete: bool = False
    signature: str = ""

    def holds_at(self, cursor: CursorContext) -> bool:
        near = cursor.before[-_LONGEST_CALL:]
        _, found, since = near.rpartition(self.before[-_PLACE_LENGTH:] or "\0")
        if not found or cursor.path != self.path:
            return False
        if self.signature:
            return since.count(")") <= since.count("(")
        return bool(re.fullmatch(r"[\w$]*", since))
