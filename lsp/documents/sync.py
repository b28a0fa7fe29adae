"""The notifications that keep the workspace in step with the editor."""

from collections.abc import Callable
from functools import partial

from lsprotocol import types

from lsp.documents.workspace import Workspace
from lsp.rpc.connection import Connection


def keep_in_sync(
    workspace: Workspace, connection: Connection, on_open: Callable[[str], None]
) -> None:
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        workspace.open(params.text_document)
        on_open(params.text_document.uri)

    connection.on_lost_text = workspace.refuse
    on = connection.on
    on(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams, opened)
    on(
        types.TEXT_DOCUMENT_DID_CHANGE,
        types.DidChangeTextDocumentParams,
        lambda params: workspace.change(params.text_document.uri, params.content_changes),
    )
    on(
        types.TEXT_DOCUMENT_DID_CLOSE,
        types.DidCloseTextDocumentParams,
        lambda params: workspace.close(params.text_document.uri),
    )
    on(
        types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
        types.DidChangeWorkspaceFoldersParams,
        lambda params: workspace.change_folders(params.event),
    )
    on(
        types.NOTEBOOK_DOCUMENT_DID_OPEN,
        types.DidOpenNotebookDocumentParams,
        partial(_open_notebook, workspace),
    )
    on(
        types.NOTEBOOK_DOCUMENT_DID_CHANGE,
        types.DidChangeNotebookDocumentParams,
        partial(_change_notebook, workspace),
    )
    on(
        types.NOTEBOOK_DOCUMENT_DID_CLOSE,
        types.DidCloseNotebookDocumentParams,
        partial(_close_notebook, workspace),
    )


def _open_notebook(workspace: Workspace, params: types.DidOpenNotebookDocumentParams) -> None:
    notebook = params.notebook_document
    workspace.notebooks[notebook.uri] = [cell.document for cell in notebook.cells]
    for cell in params.cell_text_documents:
        workspace.open(cell, notebook.uri)


def _change_notebook(workspace: Workspace, params: types.DidChangeNotebookDocumentParams) -> None:
    uri, cells = params.notebook_document.uri, params.change.cells
    if cells is None or uri not in workspace.notebooks:
        return
    if structure := cells.structure:
        splice = structure.array
        moved = slice(splice.start, splice.start + splice.delete_count)
        workspace.notebooks[uri][moved] = [cell.document for cell in splice.cells or ()]
        for closed in structure.did_close or ():
            workspace.close(closed.uri)
        for opened in structure.did_open or ():
            workspace.open(opened, uri)
    for edited in cells.text_content or ():
        workspace.change(edited.document.uri, edited.changes)


def _close_notebook(workspace: Workspace, params: types.DidCloseNotebookDocumentParams) -> None:
    for uri in workspace.notebooks.pop(params.notebook_document.uri, ()):
        workspace.close(uri)
