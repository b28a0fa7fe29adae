"""Everything between `initialize` and `shutdown`: its routes, settings and commands."""

import asyncio
from contextlib import suppress
from dataclasses import asdict
from functools import partial

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from backends.interface import BackendError
from backends.local.models.catalogue import catalogue
from backends.tasks import spawn
from lsp import extensions
from lsp.capabilities import has_menu_snippets
from lsp.documents.encodings import Encoding
from lsp.documents.sync import keep_in_sync
from lsp.documents.workspace import Workspace
from lsp.extensions import PLACE_CARET
from lsp.features.status import Status
from lsp.features.suggestions import Suggestions
from lsp.rpc.connection import Connection
from lsp.service import StartService

SECTION = "infilld"

_UINTEGER = range(2**31)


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
        window = client.capabilities.window
        self._status = Status(connection, has_progress=bool(window and window.work_done_progress))
        self._service = start_service(
            self._workspace.first_folder, _our_section(client.initialization_options), self._status
        )
        self._suggestions = Suggestions(self._workspace, self._service, self._status)
        self._route(client.capabilities)
        keep_in_sync(self._workspace, connection, self._suggestions.opened)
        spawn(self._check_model())

    def end(self) -> None:
        self._suggestions.turns.end()

    def _route(self, client: types.ClientCapabilities) -> None:
        on, on_bare, suggestions = self._connection.on, self._connection.on_bare, self._suggestions
        menu = partial(suggestions.menu, has_snippets=has_menu_snippets(client))
        on(types.TEXT_DOCUMENT_INLINE_COMPLETION, extensions.InlineParams, suggestions.inline)
        on(types.TEXT_DOCUMENT_COMPLETION, types.CompletionParams, menu)
        on(types.WORKSPACE_EXECUTE_COMMAND, types.ExecuteCommandParams, self._execute)
        on(
            types.WORKSPACE_DID_CHANGE_CONFIGURATION,
            types.DidChangeConfigurationParams,
            self._reconfigured,
        )
        on(extensions.DID_FOCUS, types.TextDocumentPositionParams, suggestions.focused)
        on(extensions.DID_CHANGE_PAUSE, extensions.Pause, suggestions.set_pause)
        on_bare(types.INITIALIZED, self._initialized)
        on_bare(extensions.STATUS, self._status.snapshot)
        on_bare(extensions.LAST_PROMPT, lambda: asyncio.create_task(suggestions.last_prompt()))
        on_bare(extensions.MODELS, lambda: [asdict(listing) for listing in catalogue()])

    def _initialized(self) -> None:
        if self._abilities.configuration:
            spawn(self._pull_settings())

    def _reconfigured(self, params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and SECTION in params.settings:
            self._configure(params.settings[SECTION])
        elif self._abilities.configuration:
            spawn(self._pull_settings())

    async def _pull_settings(self) -> None:
        wanted = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        with suppress(JsonRpcException):
            match await self._connection.send_request_async(types.WORKSPACE_CONFIGURATION, wanted):
                case [settings]:
                    self._configure(settings)

    def _configure(self, settings: object) -> None:
        self._service.configure(settings)
        if not self._service.setup_for(self._workspace.first_folder).completer.options.auto_trigger:
            self._suggestions.turns.end_idle_work()
        spawn(self._check_model())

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
                params.command == PLACE_CARET and line in _UINTEGER and column in _UINTEGER
            ):
                caret = types.Position(line, column)
                shown = types.ShowDocumentParams(
                    uri, take_focus=True, selection=types.Range(caret, caret)
                )
                self._connection.send_request(types.WINDOW_SHOW_DOCUMENT, shown)
            case _:
                raise JsonRpcInvalidParams(f"The only command is {PLACE_CARET}(uri, line, column)")


def _folder_uris(client: types.InitializeParams) -> list[str]:
    if client.workspace_folders:
        return [folder.uri for folder in client.workspace_folders]
    return [client.root_uri] if client.root_uri else []


def _our_section(options: object) -> object:
    return options.get(SECTION, options) if isinstance(options, dict) else options
