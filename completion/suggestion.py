"""A suggestion, and the edits that keep its caret in place."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Suggestion:
    """`text` goes in at the cursor, over the next `replaces` characters of the line."""

    text: str = ""
    # Where in `text` the model put `<|cursor|>`. None leaves the caret at the end.
    caret: int | None = None
    replaces: int = 0

    def until(self, end: int) -> "Suggestion":
        is_kept = self.caret is not None and self.caret <= end
        return replace(self, text=self.text[:end], caret=self.caret if is_kept else None)

    def after(self, start: int) -> "Suggestion":
        """A caret that has been typed past is gone."""
        caret = self.caret - start if self.caret is not None and self.caret > start else None
        return replace(self, text=self.text[start:], caret=caret) if start else self

    def spliced(self, start: int, end: int, new: str = "") -> "Suggestion":
        caret = self.caret
        if caret is not None and caret > start:
            caret = max(caret, end) - (end - start) + len(new)
        return replace(self, text=self.text[:start] + new + self.text[end:], caret=caret)

    def replacing(self, count: int) -> "Suggestion":
        return replace(self, replaces=count)
