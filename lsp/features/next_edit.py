"""Answers requests for the next edit, and remembers which offers the user has dealt with."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from lsprotocol import types

from backends.interface import BackendError
from completion.next_edit.proposal import Proposal
from completion.scheduler import Priority, Work
from completion.workspace.workspace import Snapshot
from lsp.documents.document import CONTEXT_LENGTH, Document
from lsp.documents.store import Documents
from lsp.extensions import DID_ACCEPT_EDIT, EditParams
from lsp.features.edit_items import text_edit
from lsp.features.suggestions import Suggestions
from lsp.service import Service

# After a key, the user may well be in the middle of a word.
_PAUSE_S = 0.4
_MOST_DECLINED = 64


@dataclass(frozen=True)
class _Offer:
    proposal: Proposal
    snapshot: Snapshot
    made: float = field(default_factory=time.monotonic)


class NextEdits:
    def __init__(self, documents: Documents, service: Service, suggestions: Suggestions) -> None:
        self._documents = documents
        self._service = service
        self._suggestions = suggestions
        self._answering: asyncio.Task[object] | None = None
        self._offer: _Offer | None = None
        self._shown: _Offer | None = None
        # Accepted ones too, or an undo would bring them back.
        self._declined: deque[tuple[Proposal, float]] = deque(maxlen=_MOST_DECLINED)
        documents.watchers.append(lambda _: self.end())

    def request(self, params: EditParams) -> object:
        async def answer() -> object:
            # Some clients show each error, so an overtaken request gets nothing instead.
            with suppress(asyncio.CancelledError, BackendError):
                return {"edits": await self._edits(params)}
            return {"edits": []}

        self.end()
        self._answering = asyncio.create_task(answer())
        return self._answering

    def end(self) -> None:
        if self._answering:
            # Later, since a task that is cancelled before it has begun cannot answer.
            asyncio.get_running_loop().call_soon(self._answering.cancel)

    def shown(self) -> None:
        self._shown = self._offer

    def accepted(self) -> None:
        if self._offer:
            self._decline(self._offer)

    def dismissed(self) -> None:
        """Nothing else follows from the edits so far, either."""
        if self._offer:
            self._decline(self._offer)
            self._offer.snapshot.workspace.forget_changes()

    async def _edits(self, params: EditParams) -> list[object]:
        document = self._documents.get(params.text_document.uri)
        if not document or document.notebook or len(document.text) > CONTEXT_LENGTH:
            return []
        if params.text_document.version not in (None, document.version):
            return []
        place = document.place(params.position)
        setup = self._service.setup_for(document.root)
        snapshot = self._suggestions.snapshot(document, document.cursor_at(place.offset), setup)
        if not snapshot.bursts or self._suggestions.is_paused(document):
            return []
        self._decline_if_passed_over(snapshot)
        if snapshot.edits[-1].inserted <= 2 and snapshot.edits[-1].removed <= 1:
            await asyncio.sleep(snapshot.bursts[-1].ended + _PAUSE_S - time.monotonic())
        schedule = partial(self._schedule, document)
        proposal = await self._service.completions().next_edit(
            snapshot, place.line, dict(self._declined), schedule
        )
        target = proposal and self._documents.named(document.root, proposal.path)
        if not (proposal and target and (edit := text_edit(target, proposal))):
            return []
        self._offer = _Offer(proposal, snapshot)
        return [
            {
                "text": edit.new_text,
                "range": edit.range,
                "textDocument": {"uri": target.uri, "version": target.version},
                "command": types.Command("Accept the edit", command=DID_ACCEPT_EDIT),
            }
        ]

    def _schedule(self, document: Document, work: Work) -> asyncio.Task[None]:
        if self._suggestions.is_paused(document):
            raise asyncio.CancelledError
        return self._suggestions.scheduler.insert(Priority.NEXT_EDIT, document.uri, work)

    def _decline(self, offer: _Offer) -> None:
        self._declined.append((offer.proposal, offer.made))

    def _decline_if_passed_over(self, snapshot: Snapshot) -> None:
        """Most clients have no message for dismissing. Their users just edit somewhere else."""
        if self._shown and self._shown.snapshot.bursts[-1].before != snapshot.bursts[-1].before:
            self._decline(self._shown)
            self._shown = None
