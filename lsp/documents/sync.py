"""The notifications that keep the documents in step with the editor."""

from collections.abc import Callable
from functools import partial

from lsprotocol import types

from lsp.documents.store import Documents
from lsp.rpc.connection import Connection


def keep_in_sync(
    documents: Documents,
    connection: Connection,
    on_open: Callable[[str], None],
    on_other: Callable[[], None],
) -> None:
    """`on_other` is called when a document has closed, or files have changed on disk."""

    def opened(params: types.DidOpenTextDocumentParams) -> None:
        documents.open(params.text_document)
        on_open(params.text_document.uri)

    def closed(params: types.DidCloseTextDocumentParams) -> None:
        documents.close(params.text_document.uri)
        on_other()

    def changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
        for change in params.changes:
            documents.change_on_disk(change.uri)
        on_other()

    connection.on_lost_text = documents.refuse
    on = connection.on
    on(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams, opened)
    on(
        types.TEXT_DOCUMENT_DID_CHANGE,
        types.DidChangeTextDocumentParams,
        lambda params: documents.change(params.text_document, params.content_changes),
    )
    on(types.TEXT_DOCUMENT_DID_CLOSE, types.DidCloseTextDocumentParams, closed)
    on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, types.DidChangeWatchedFilesParams, changed_on_disk)
    on(
        types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
        types.DidChangeWorkspaceFoldersParams,
        lambda params: documents.change_folders(params.event),
    )
    on(
        types.NOTEBOOK_DOCUMENT_DID_OPEN,
        types.DidOpenNotebookDocumentParams,
        partial(_open_notebook, documents),
    )
    on(
        types.NOTEBOOK_DOCUMENT_DID_CHANGE,
        types.DidChangeNotebookDocumentParams,
        partial(_change_notebook, documents),
    )
    on(
        types.NOTEBOOK_DOCUMENT_DID_CLOSE,
        types.DidCloseNotebookDocumentParams,
        partial(_close_notebook, documents),
    )


def _open_notebook(documents: Documents, params: types.DidOpenNotebookDocumentParams) -> None:
    notebook = params.notebook_document
    documents.notebooks[notebook.uri] = [cell.document for cell in notebook.cells]
    for cell in params.cell_text_documents:
        documents.open(cell, notebook.uri)


def _change_notebook(documents: Documents, params: types.DidChangeNotebookDocumentParams) -> None:
    uri, cells = params.notebook_document.uri, params.change.cells
    if cells is None or uri not in documents.notebooks:
        return
    if structure := cells.structure:
        splice = structure.array
        moved = slice(splice.start, splice.start + splice.delete_count)
        documents.notebooks[uri][moved] = [cell.document for cell in splice.cells or ()]
        for closed in structure.did_close or ():
            documents.close(closed.uri)
        for opened in structure.did_open or ():
            documents.open(opened, uri)
    for edited in cells.text_content or ():
        documents.change(edited.document, edited.changes)


def _close_notebook(documents: Documents, params: types.DidCloseNotebookDocumentParams) -> None:
    for uri in documents.notebooks.pop(params.notebook_document.uri, ()):
        documents.close(uri)
