"""Everything between `initialize` and `shutdown`: documents, settings and commands."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from backends.interface import BackendError
from lsp.capabilities import PLACE_CARET
from lsp.connection import Connection
from lsp.encodings import Encoding
from lsp.service import StartService
from lsp.status import STATUS, Status
from lsp.suggestions import InlineParams, Suggestions
from lsp.workspace import Workspace

SECTION = "infilld"


class Session:
    def __init__(
        self,
        connection: Connection,
        client: types.InitializeParams,
        encoding: Encoding,
        start_service: StartService,
    ) -> None:
        self._connection = connection
        self._abilities = client.capabilities.workspace or types.WorkspaceClientCapabilities()
        self._workspace = Workspace(encoding, _folder_uris(client))
        self._status = Status(connection)
        self._service = start_service(
            self._workspace.first_folder, _our_section(client.initialization_options), self._status
        )
        self._suggestions = Suggestions(self._workspace, self._service, self._status)
        self._tasks: set[asyncio.Task[None]] = set()
        self._route()
        self._spawn(self._check_model())

    def end(self) -> None:
        self._suggestions.withdraw()

    def _route(self) -> None:
        on = self._connection.on
        self._connection.on_bare(types.INITIALIZED, self._initialized)
        self._connection.on_bare(STATUS, self._status.snapshot)
        on(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams, self._opened)
        on(types.TEXT_DOCUMENT_DID_CHANGE, types.DidChangeTextDocumentParams, self._changed)
        on(types.TEXT_DOCUMENT_DID_CLOSE, types.DidCloseTextDocumentParams, self._closed)
        on(types.TEXT_DOCUMENT_INLINE_COMPLETION, InlineParams, self._suggestions.inline)
        on(types.WORKSPACE_EXECUTE_COMMAND, types.ExecuteCommandParams, self._execute)
        on(
            types.WORKSPACE_DID_CHANGE_CONFIGURATION,
            types.DidChangeConfigurationParams,
            self._reconfigured,
        )
        on(
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
            types.DidChangeWorkspaceFoldersParams,
            lambda params: self._workspace.change_folders(params.event),
        )

    def _initialized(self) -> None:
        if self._abilities.configuration:
            self._spawn(self._pull_settings())

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        self._suggestions.withdraw(params.text_document.uri)
        self._workspace.open(params.text_document)

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        uri, documents = params.text_document.uri, self._workspace.documents
        if uri in documents:
            self._suggestions.withdraw(uri)
            documents[uri] = documents[uri].changed(params.content_changes)

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        self._suggestions.withdraw(params.text_document.uri)
        self._workspace.documents.pop(params.text_document.uri, None)

    def _reconfigured(self, params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and SECTION in params.settings:
            self._configure(params.settings[SECTION])
        elif self._abilities.configuration:
            self._spawn(self._pull_settings())

    async def _pull_settings(self) -> None:
        wanted = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        with suppress(JsonRpcException):
            match await self._connection.send_request_async(types.WORKSPACE_CONFIGURATION, wanted):
                case [settings]:
                    self._configure(settings)

    def _configure(self, settings: object) -> None:
        self._service.configure(settings)
        self._spawn(self._check_model())

    async def _check_model(self) -> None:
        """Loads the model, and reports one that cannot fill in the middle before it is asked to."""
        completer = self._service.setup_for(self._workspace.first_folder).completer
        try:
            await completer.check()
            failure = ""
        except BackendError as error:
            failure = str(error)
        if completer is self._service.setup_for(self._workspace.first_folder).completer:
            self._status.set_failure(failure)

    def _execute(self, params: types.ExecuteCommandParams) -> None:
        match params.arguments:
            case [str(uri), int(line), int(column)] if (
                params.command == PLACE_CARET and min(line, column) >= 0
            ):
                caret = types.Position(line, column)
                shown = types.ShowDocumentParams(
                    uri, take_focus=True, selection=types.Range(caret, caret)
                )
                self._connection.send_request(types.WINDOW_SHOW_DOCUMENT, shown)
            case _:
                raise JsonRpcInvalidParams(f"The only command is {PLACE_CARET}(uri, line, column)")

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _folder_uris(client: types.InitializeParams) -> list[str]:
    if client.workspace_folders:
        return [folder.uri for folder in client.workspace_folders]
    return [client.root_uri] if client.root_uri else []


def _our_section(options: object) -> object:
    return options.get(SECTION, options) if isinstance(options, dict) else options
