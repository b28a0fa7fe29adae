"""The editor's folders and open documents."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from lsprotocol import types
from pygls.uris import to_fs_path

from completion.cursor import OpenFile
from completion.languages import id_for_file
from completion.roots import root_of
from lsp.document import Document
from lsp.encodings import Encoding
from lsp.text import ChunkedText


class Workspace:
    def __init__(self, encoding: Encoding, folder_uris: Iterable[str]) -> None:
        self._encoding = encoding
        self._folders = [path for uri in folder_uris if (path := _file_path(uri))]
        self._documents: dict[str, Document] = {}
        # The URIs of each notebook's cells, in order.
        self.notebooks: dict[str, list[str]] = {}
        # Each is called with a document's URI when its text has changed or gone.
        self.watchers: list[Callable[[str], None]] = []

    @property
    def first_folder(self) -> Path | None:
        return self._folders[0] if self._folders else None

    def get(self, uri: str) -> Document | None:
        document = self._documents.get(uri)
        if document is None:
            return None
        document = replace(document, neighbours=partial(self._neighbours, uri, document.root))
        return self._among_cells(document) if document.notebook else document

    def open(self, item: types.TextDocumentItem, notebook: str | None = None) -> None:
        root, path = self._locate(notebook or item.uri)
        language_id = item.language_id or id_for_file(path)
        text = ChunkedText.of(item.text)
        self._store(
            Document(item.uri, root, path, language_id, self._encoding, text, notebook=notebook)
        )

    def change(self, uri: str, changes: Iterable[types.TextDocumentContentChangeEvent]) -> None:
        if uri in self._documents:
            self._store(self._documents[uri].changed(changes))

    def close(self, uri: str) -> None:
        self._documents.pop(uri, None)
        self._tell_watchers(uri)

    def change_folders(self, event: types.WorkspaceFoldersChangeEvent) -> None:
        removed = {_file_path(folder.uri) for folder in event.removed}
        added = [new for folder in event.added if (new := _file_path(folder.uri))]
        self._folders = [folder for folder in self._folders if folder not in removed] + added
        for uri, document in self._documents.items():
            root, path = self._locate(document.notebook or uri)
            self._documents[uri] = replace(document, root=root, path=path)

    def _store(self, document: Document) -> None:
        # The last edited goes last.
        self._documents.pop(document.uri, None)
        self._documents[document.uri] = document
        self._tell_watchers(document.uri)

    def _neighbours(self, uri: str, root: Path | None) -> list[OpenFile]:
        documents = reversed(self._documents.values())
        return [d.as_open_file() for d in documents if d.root == root and d.uri != uri]

    def _tell_watchers(self, uri: str) -> None:
        for watcher in self.watchers:
            watcher(uri)

    def _among_cells(self, cell: Document) -> Document:
        order = self.notebooks.get(cell.notebook or "", [])
        if cell.uri not in order:
            return cell

        def code_of(uris: list[str]) -> list[str]:
            cells = filter(None, map(self._documents.get, uris))
            return [str(other.text) for other in cells if other.language_id == cell.language_id]

        index = order.index(cell.uri)
        above = "".join(f"{code}\n\n" for code in code_of(order[:index]))
        below = "".join(f"\n\n{code}" for code in code_of(order[index + 1 :]))
        return replace(cell, above=above, below=below)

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
