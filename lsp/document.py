"""An open document at one moment."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from lsprotocol import types

from completion.cursor import HEAD_LENGTH, REACH_AFTER, REACH_BEFORE, Cursor, OpenFile
from completion.lines import with_lf
from lsp.encodings import Encoding
from lsp.text import ChunkedText, Place

# How much of a document can be context for another.
_NEIGHBOUR_LENGTH = 256_000


@dataclass(frozen=True)
class Document:
    uri: str
    # None for a buffer that has no file, in an editor that has no folder.
    root: Path | None
    # Relative to the root.
    path: str
    language_id: str
    encoding: Encoding
    text: ChunkedText
    edited_line: int | None = None
    # For a notebook's cell: the notebook's URI, and the text of the cells around it.
    notebook: str | None = None
    above: str = ""
    below: str = ""
    neighbours: Callable[[], list[OpenFile]] = list

    def place(self, position: types.Position) -> Place:
        return self.text.place(position.line, position.character, self.encoding)

    def edited(self, span: types.Range, new: str) -> "Document":
        start, end = sorted((self.place(span.start).offset, self.place(span.end).offset))
        return replace(self, text=self.text.replaced(start, end, new), edited_line=span.start.line)

    def changed(self, changes: Iterable[types.TextDocumentContentChangeEvent]) -> "Document":
        document = self
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                document = document.edited(change.range, change.text)
            else:
                document = replace(document, text=ChunkedText.of(change.text))
        return document

    def cursor_at(self, offset: int) -> Cursor:
        before = self.text.between(offset - REACH_BEFORE, offset).removeprefix("\ufeff")
        after = self.text.between(offset, offset + REACH_AFTER)
        return Cursor(
            self.path,
            self.language_id,
            with_lf((self.above + before)[-REACH_BEFORE:]),
            with_lf((after + self.below)[:REACH_AFTER]),
            self.text.__contains__,
            self.neighbours,
            with_lf(self.text.between(0, HEAD_LENGTH)) if offset > REACH_BEFORE else "",
        )

    def as_open_file(self) -> OpenFile:
        return OpenFile(
            self.path,
            self.language_id,
            lambda: with_lf(self.text.between(0, _NEIGHBOUR_LENGTH)),
            self.edited_line,
        )
