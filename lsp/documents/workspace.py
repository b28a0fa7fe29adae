"""The editor's folders and open documents."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from lsprotocol import types

from completion.text.cursor import OpenFile
from completion.text.languages import id_for_file
from completion.workspace.roots import root_of
from lsp.documents.document import Document
from lsp.documents.encodings import Encoding
from lsp.documents.text import ChunkedText
from lsp.documents.uris import file_path, identity, name_of


class Workspace:
    def __init__(self, encoding: Encoding, folder_uris: Iterable[str]) -> None:
        self._encoding = encoding
        self._folders = [path for uri in folder_uris if (path := file_path(uri))]
        self._documents: dict[Hashable, Document] = {}
        # The URIs of each notebook's cells, in order.
        self.notebooks: dict[str, list[str]] = {}
        # Each is called with a document's URI when its text has changed or gone.
        self.watchers: list[Callable[[str], None]] = []

    @property
    def first_folder(self) -> Path | None:
        return self._folders[0] if self._folders else None

    def get(self, uri: str) -> Document | None:
        document = self._documents.get(identity(uri))
        if document is None:
            return None
        document = replace(document, neighbours=partial(self._neighbours, document))
        return self._among_cells(document) if document.notebook else document

    def open(self, item: types.TextDocumentItem, notebook: str | None = None) -> None:
        self._store(self._empty(item.uri, item.language_id, notebook).with_text(item.text))

    def refuse(self, uri: str) -> None:
        """For a document whose text or edit came in a message too long to read."""
        self._store((self._documents.get(identity(uri)) or self._empty(uri, "", None)).refused())

    def change(self, uri: str, changes: Iterable[types.TextDocumentContentChangeEvent]) -> None:
        if document := self._documents.get(identity(uri)):
            self._store(document.changed(changes))

    def close(self, uri: str) -> None:
        if document := self._documents.pop(identity(uri), None):
            for watcher in self.watchers:
                watcher(document.uri)

    def change_folders(self, event: types.WorkspaceFoldersChangeEvent) -> None:
        removed = {file_path(folder.uri) for folder in event.removed}
        added = [new for folder in event.added if (new := file_path(folder.uri))]
        self._folders = [folder for folder in self._folders if folder not in removed] + added
        for key, document in self._documents.items():
            root, path = self._locate(document.notebook or document.uri)
            self._documents[key] = replace(document, root=root, path=path)

    def _empty(self, uri: str, language_id: str, notebook: str | None) -> Document:
        root, path = self._locate(notebook or uri)
        language_id, text = language_id or id_for_file(path), ChunkedText.of("")
        return Document(uri, root, path, language_id, self._encoding, text, notebook=notebook)

    def _store(self, document: Document) -> None:
        # The last edited goes last.
        self.close(document.uri)
        self._documents[identity(document.uri)] = document

    def _neighbours(self, own: Document) -> list[OpenFile]:
        documents = reversed(self._documents.values())
        return [d.as_open_file() for d in documents if d.root == own.root and d.uri != own.uri]

    def _among_cells(self, cell: Document) -> Document:
        order = self.notebooks.get(cell.notebook or "", [])
        if cell.uri not in order:
            return cell

        def code_of(uris: list[str]) -> list[str]:
            cells = filter(None, map(self._documents.get, map(identity, uris)))
            return [str(other.text) for other in cells if other.language_id == cell.language_id]

        index = order.index(cell.uri)
        above = "".join(f"{code}\n\n" for code in code_of(order[:index]))
        below = "".join(f"\n\n{code}" for code in code_of(order[index + 1 :]))
        return replace(cell, above=above, below=below)

    def _locate(self, uri: str) -> tuple[Path | None, str]:
        file = file_path(uri)
        if file is None:
            return self.first_folder, name_of(uri)
        holders = [folder for folder in self._folders if folder in file.parents]
        root = max(holders, key=lambda folder: len(folder.parts)) if holders else root_of(file)
        return root, file.relative_to(root).as_posix()
