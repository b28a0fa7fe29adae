"""What the server offers to a client."""

from lsprotocol import types

from lsp.encodings import Encoding

PLACE_CARET = "infilld.placeCaret"


def encoding_for(client: types.ClientCapabilities) -> Encoding:
    return Encoding.first_of((client.general and client.general.position_encodings) or ())


def capabilities(client: types.ClientCapabilities) -> types.ServerCapabilities:
    folders = types.WorkspaceFoldersServerCapabilities(supported=True, change_notifications=True)
    return types.ServerCapabilities(
        position_encoding=encoding_for(client).value,
        text_document_sync=types.TextDocumentSyncOptions(
            open_close=True, change=types.TextDocumentSyncKind.Incremental
        ),
        inline_completion_provider=types.InlineCompletionOptions(),
        execute_command_provider=types.ExecuteCommandOptions([PLACE_CARET]),
        workspace=types.WorkspaceOptions(workspace_folders=folders),
    )
