"""Answers requests for suggestions, one at a time: the newest."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from backends.interface import BackendError
from completion import policy
from completion.completer import Completer
from completion.suggestion import Suggestion
from lsp.extensions import InlineParams, Pause
from lsp.items import Site, inline_item, menu_item
from lsp.service import Service, Setup
from lsp.status import Status
from lsp.workspace import Workspace

Result = TypeVar("Result")


class Suggestions:
    def __init__(self, workspace: Workspace, service: Service, status: Status) -> None:
        self._workspace = workspace
        self._service = service
        self._status = status
        self._pause = Pause()
        self._pending: tuple[str, asyncio.Task[Any]] | None = None
        self._last_completer: Completer | None = None
        workspace.watchers.append(self.withdraw)

    def inline(self, params: InlineParams) -> object:
        document = self._workspace.get(params.text_document.uri)
        if document is None:
            return []
        site = Site.at(document, params.position, params.context.selected_completion_info)
        return self._supersede(document.uri, self._inline_items(site, params))

    def menu(self, params: types.CompletionParams, *, has_snippets: bool) -> object:
        document = self._workspace.get(params.text_document.uri)
        if document is None:
            return []
        site = Site.at_word(document, params.position)
        return self._supersede(document.uri, self._menu_items(site, has_snippets=has_snippets))

    def set_pause(self, pause: Pause) -> None:
        self._pause = pause

    def withdraw(self, uri: str | None = None) -> None:
        """Ends the pending request with an error, for a late answer would be stale."""
        if self._pending and uri in (None, self._pending[0]):
            self._pending[1].cancel()
            self._pending = None

    async def last_prompt(self) -> dict[str, str] | None:
        try:
            rendering = self._last_completer and await self._last_completer.render_last()
        except BackendError as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from error
        return {"text": rendering.marked()} if rendering else None

    def _supersede(self, uri: str, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        self.withdraw()
        task = asyncio.create_task(work)
        self._pending = uri, task
        return task

    async def _inline_items(
        self, site: Site, params: InlineParams
    ) -> list[types.InlineCompletionItem]:
        setup = self._service.setup_for(site.document.root)
        invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
        return [
            inline_item(site, suggestion, setup.caret, params.formatting_options)
            for suggestion in await self._suggest(site, setup, invoked=invoked)
        ]

    async def _menu_items(self, site: Site, *, has_snippets: bool) -> types.CompletionList:
        setup = self._service.setup_for(site.document.root)
        # Editors call typing "invoked" here, so the setting has to tell the two apart.
        invoked = not setup.completer.options.auto_trigger
        items = [
            menu_item(site, suggestion, has_snippets=has_snippets and setup.caret != "none")
            for suggestion in await self._suggest(site, setup, invoked=invoked)
        ]
        return types.CompletionList(is_incomplete=True, items=items)

    async def _suggest(self, site: Site, setup: Setup, *, invoked: bool) -> list[Suggestion]:
        self._status.set_note(policy.exclusion(site.cursor, setup.completer.options) or "")
        if not invoked and self._pause.covers(site.document.language_id):
            return []
        if setup.debounce_ms and not invoked:
            await asyncio.sleep(setup.debounce_ms / 1000)
        with self._status.working():
            try:
                answer = await setup.completer.complete(site.cursor, invoked=invoked)
            except BackendError as error:
                self._status.set_failure(str(error))
                return []
            if answer.finish_reason != "skipped":
                self._last_completer = setup.completer
                self._status.answered(answer.cost)
        return [answer.suggestion] if answer.suggestion else []
