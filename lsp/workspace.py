"""The editor's folders and open documents."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from lsprotocol import types
from pygls.uris import to_fs_path

from completion.cursor import REACH_AFTER, REACH_BEFORE, Cursor
from completion.languages import id_for_file
from completion.lines import with_lf
from completion.roots import root_of
from lsp.encodings import Encoding
from lsp.text import ChunkedText, Place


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

    def place(self, position: types.Position) -> Place:
        return self.text.place(position.line, position.character, self.encoding)

    def edited(self, span: types.Range, new: str) -> "Document":
        start, end = sorted((self.place(span.start).offset, self.place(span.end).offset))
        return replace(self, text=self.text.replaced(start, end, new))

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
            self.path, self.language_id, with_lf(before), with_lf(after), self.text.__contains__
        )


class Workspace:
    def __init__(self, encoding: Encoding, folder_uris: Iterable[str]) -> None:
        self.encoding = encoding
        self.documents: dict[str, Document] = {}
        self._folders = [path for uri in folder_uris if (path := _file_path(uri))]

    @property
    def first_folder(self) -> Path | None:
        return self._folders[0] if self._folders else None

    def open(self, item: types.TextDocumentItem) -> Document:
        root, path = self._locate(item.uri)
        language_id = item.language_id or id_for_file(path)
        text = ChunkedText.of(item.text)
        self.documents[item.uri] = Document(item.uri, root, path, language_id, self.encoding, text)
        return self.documents[item.uri]

    def change_folders(self, event: types.WorkspaceFoldersChangeEvent) -> None:
        removed = {_file_path(folder.uri) for folder in event.removed}
        added = [new for folder in event.added if (new := _file_path(folder.uri))]
        self._folders = [folder for folder in self._folders if folder not in removed] + added
        for uri, document in self.documents.items():
            root, path = self._locate(uri)
            self.documents[uri] = replace(document, root=root, path=path)

    def _locate(self, uri: str) -> tuple[Path | None, str]:
        file = _file_path(uri)
        if file is None:
            name = PurePosixPath(unquote(re.sub(r"^[\w+.-]+:|[?#].*", "", uri))).name
            return self.first_folder, name or "untitled"
        holders = [folder for folder in self._folders if folder in file.parents]
        root = max(holders, key=lambda folder: len(folder.parts)) if holders else root_of(file)
        return root, file.relative_to(root).as_posix()


def _file_path(uri: str) -> Path | None:
    """None for `untitled:` and the like, and for Neovim's unnamed `file://`."""
    try:
        path = to_fs_path(uri)
    except ValueError:
        return None
    return Path(path) if path and "\0" not in path else None
