"""Answers requests for suggestions, one at a time: the newest."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

import attrs
from lsprotocol import types

from backends.interface import BackendError
from completion.suggestion import Suggestion
from lsp.items import Site, inline_item
from lsp.service import Service, Setup
from lsp.status import Status
from lsp.workspace import Workspace

Result = TypeVar("Result")


@attrs.define
class InlineParams(types.InlineCompletionParams):
    # Our addition. Without it, the editor's way of indenting is guessed from the text.
    formatting_options: types.FormattingOptions | None = None


class Suggestions:
    def __init__(self, workspace: Workspace, service: Service, status: Status) -> None:
        self._workspace = workspace
        self._service = service
        self._status = status
        self._pending: tuple[str, asyncio.Task[Any]] | None = None

    def inline(self, params: InlineParams) -> object:
        document = self._workspace.documents.get(params.text_document.uri)
        if document is None:
            return []
        site = Site.at(document, params.position, params.context.selected_completion_info)
        return self._supersede(document.uri, self._inline_items(site, params))

    def withdraw(self, uri: str | None = None) -> None:
        """Ends the pending request with an error, for a late answer would be stale."""
        if self._pending and uri in (None, self._pending[0]):
            self._pending[1].cancel()
            self._pending = None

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

    async def _suggest(self, site: Site, setup: Setup, *, invoked: bool) -> list[Suggestion]:
        if setup.debounce_ms and not invoked:
            await asyncio.sleep(setup.debounce_ms / 1000)
        with self._status.working():
            try:
                answer = await setup.completer.complete(site.cursor, invoked=invoked)
            except BackendError as error:
                self._status.set_failure(str(error))
                return []
            if answer.finish_reason != "skipped":
                self._status.answered(answer.cost)
        return [answer.suggestion] if answer.suggestion else []
