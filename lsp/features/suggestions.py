"""Answers requests for suggestions, and prepares for the next ones in idle time."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from backends.interface import BackendError
from completion import policy
from completion.service import CompletionService
from completion.text.cursor import MAX_DOCUMENT_LENGTH, CursorContext
from completion.types import Suggestion
from lsp.documents.document import Document
from lsp.documents.workspace import Workspace
from lsp.extensions import InlineParams, Pause
from lsp.features.items import InsertionSite, inline_item, menu_item
from lsp.features.status import Status
from lsp.service import Service, Setup
from lsp.turns import Turns

Result = TypeVar("Result")

_HEAD_LENGTH = 1600
# Idle work takes every core, so the editor gets this long to read its reply first.
_REPLY_FIRST_S = 0.01


class Suggestions:
    def __init__(self, workspace: Workspace, service: Service, status: Status) -> None:
        self._workspace = workspace
        self._service = service
        self._status = status
        self._pause = Pause()
        self._knows_caret = False
        self.turns = Turns()
        self._last_completer: CompletionService | None = None
        workspace.watchers.append(self.turns.end)

    def inline(self, params: InlineParams) -> object:
        document = self._document_asked_about(params.text_document.uri)
        if document is None:
            return []
        site = InsertionSite.at(document, params.position, params.context.selected_completion_info)
        return self._supersede(document.uri, self._inline_items(site, params))

    def menu(self, params: types.CompletionParams, *, has_snippets: bool) -> object:
        document = self._document_asked_about(params.text_document.uri)
        if document is None:
            return []
        site = InsertionSite.at_word(document, params.position)
        return self._supersede(document.uri, self._menu_items(site, has_snippets=has_snippets))

    def focused(self, params: types.TextDocumentPositionParams) -> None:
        if document := self._workspace.get(params.text_document.uri):
            self._knows_caret = True
            self._prepare(document, document.cursor_at(document.place(params.position).offset))

    def opened(self, uri: str) -> None:
        """Without word of the caret, reads the file's head, which starts many of its prompts."""
        if not self._knows_caret and (document := self._workspace.get(uri)):
            head = document.text[:_HEAD_LENGTH]
            offset = len(head) if len(head) < _HEAD_LENGTH else head.rfind("\n") + 1
            self._prepare(document, document.cursor_at(offset))

    def set_pause(self, pause: Pause) -> None:
        self._pause = pause
        self.turns.end_idle_work()

    async def last_prompt(self) -> dict[str, str] | None:
        try:
            rendering = self._last_completer and await self._last_completer.render_last()
        except BackendError as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from error
        return {"text": rendering.marked()} if rendering else None

    def _document_asked_about(self, uri: str) -> Document | None:
        document = self._workspace.get(uri)
        if document and document.is_too_long:
            cause = f"it is over the limit of {MAX_DOCUMENT_LENGTH >> 20} MB"
            note = f"{document.path} gets no suggestions: {cause}. Split it, and open it again."
            self._status.set_note(note, is_news=True)
            return None
        return document

    def _supersede(self, uri: str, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = self.turns.take(uri, work, is_request=True)
        self._status.count_as_busy(task)
        return task

    def _prepare(
        self, document: Document, cursor: CursorContext, shown: Suggestion | None = None
    ) -> None:
        async def prepare() -> None:
            await asyncio.sleep(_REPLY_FIRST_S)
            # The next request reports what is wrong.
            with suppress(BackendError):
                await self._service.setup_for(document.root).completer.prepare(cursor, shown)

        is_unwanted = document.is_too_long or self._pause.covers(document.language_id)
        if not self.turns.has_request and not is_unwanted:
            self._status.count_as_busy(self.turns.take(document.uri, prepare(), is_request=False))

    async def _inline_items(
        self, site: InsertionSite, params: InlineParams
    ) -> list[types.InlineCompletionItem]:
        setup = self._service.setup_for(site.document.root)
        invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
        return [
            inline_item(site, suggestion, setup.caret, params.formatting_options)
            for suggestion in await self._suggest(site, setup, invoked=invoked)
        ]

    async def _menu_items(self, site: InsertionSite, *, has_snippets: bool) -> types.CompletionList:
        setup = self._service.setup_for(site.document.root)
        # Editors call typing "invoked" here, so the setting has to tell the two apart.
        invoked = not setup.completer.options.auto_trigger
        items = [
            menu_item(site, suggestion, has_snippets=has_snippets and setup.caret != "none")
            for suggestion in await self._suggest(site, setup, invoked=invoked)
        ]
        return types.CompletionList(is_incomplete=True, items=items)

    async def _suggest(
        self, site: InsertionSite, setup: Setup, *, invoked: bool
    ) -> list[Suggestion]:
        self._status.set_note(policy.exclusion(site.cursor, setup.completer.options) or "")
        if not invoked and self._pause.covers(site.document.language_id):
            return []
        try:
            answer = await setup.completer.complete(
                site.cursor, invoked=invoked, with_alternatives=invoked
            )
        except BackendError as error:
            self._status.set_failure(str(error))
            return []
        if answer.finish_reason != "skipped":
            self._last_completer = setup.completer
            self._status.answered(answer.cost)
            self._prepare(site.document, site.cursor, answer.suggestion)
        return [answer.suggestion, *answer.alternatives] if answer.suggestion else []
