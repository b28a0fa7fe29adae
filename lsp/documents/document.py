"""An open document at one moment."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from lsprotocol import types

from completion.text.cursor import MAX_DOCUMENT_LENGTH, CursorContext, OpenFile
from completion.text.lines import plain
from lsp.documents.encodings import Encoding
from lsp.documents.text import ChunkedText, TextPosition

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
    # Then its text is not kept, and only a whole new text brings it back.
    is_too_long: bool = False
    # For a notebook's cell: the notebook's URI, and the text of the cells around it.
    notebook: str | None = None
    above: str = ""
    below: str = ""
    neighbours: Callable[[], list[OpenFile]] = list

    def place(self, position: types.Position) -> TextPosition:
        return self.text.place(position.line, position.character, self.encoding)

    def with_text(self, text: str) -> "Document":
        if len(text) > MAX_DOCUMENT_LENGTH:
            return self.refused()
        return replace(self, text=ChunkedText.of(text), is_too_long=False)

    def refused(self) -> "Document":
        return replace(self, text=ChunkedText.of(""), is_too_long=True)

    def edited(self, span: types.Range, new: str) -> "Document":
        start, end = sorted((self.place(span.start).offset, self.place(span.end).offset))
        if self.is_too_long or len(self.text) - (end - start) + len(new) > MAX_DOCUMENT_LENGTH:
            return self.refused()
        return replace(self, text=self.text.replaced(start, end, new), edited_line=span.start.line)

    def changed(self, changes: Iterable[types.TextDocumentContentChangeEvent]) -> "Document":
        document = self
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                document = document.edited(change.range, change.text)
            else:
                document = document.with_text(change.text)
        return document

    def cursor_at(self, offset: int) -> CursorContext:
        cursor = CursorContext.in_text(self.text, offset, self.path, self.language_id)
        return replace(cursor.between(self.above, self.below), neighbours=self.neighbours)

    def as_open_file(self) -> OpenFile:
        return OpenFile(
            self.path,
            self.language_id,
            lambda: plain(self.text[:_NEIGHBOUR_LENGTH]),
            self.edited_line,
        )
