"""Asks each context source in turn, and shares the budget among them."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from backends.threads import on_daemon_thread
from completion.context.held import Context, names_on_line
from completion.context.search import Search
from completion.context.snippet import Snippet
from completion.context.sources import (
    recent_edit,
    signatures,
    similar_lines,
    similar_passage,
    staged_changes,
)
from completion.text.cursor import CursorContext
from completion.workspace.workspace import Snapshot


class Source(NamedTuple):
    find: Callable[[Search, Snapshot, int], list[Snippet]]
    # The largest share of the budget that it may take.
    share: float
    # The kind of file that it is for.
    serves: Callable[[CursorContext], bool] = lambda cursor: True


# The first ends up nearest the cursor.
SOURCES = (
    Source(recent_edit.find, 0.25),
    Source(similar_passage.find, 0.3),
    Source(similar_lines.find, 0.45),
    Source(signatures.find, 1.0),
)
COMMIT_SOURCES = (Source(staged_changes.find, 1.0),)


@dataclass(frozen=True)
class Room:
    """In characters: how much context fits, and how much of the file the prompt already has."""

    budget: int
    shown_before: int = 0
    shown_after: int = 0


def select(snapshot: Snapshot, room: Room) -> Context:
    search = Search.at(snapshot, room.shown_before, room.shown_after)
    snippets: list[Snippet] = []
    left, versions = room.budget, search.versions
    sources = COMMIT_SOURCES if snapshot.cursor.is_commit_message else SOURCES
    for find, share, _ in (source for source in sources if source.serves(snapshot.cursor)):
        found = find(search, snapshot, max(min(int(share * room.budget), left), 0))
        snippets[:0] = (
            replace(each, version=each.version_in(snapshot) if each.files else versions[each.path])
            for each in found
            if each.text
        )
        search = replace(search, shown="\n".join([search.shown, *(each.text for each in found)]))
        left -= sum(len(each.path) + len(each.text) for each in found)
    return Context(tuple(snippets), versions, snapshot.revision, names_on_line(snapshot))


class Selector:
    """Runs one search at a time on a thread. One that is cancelled while it waits never starts."""

    def __init__(self) -> None:
        self._running: asyncio.Future[Context] | None = None

    async def select(self, snapshot: Snapshot, room: Room) -> Context:
        while self._running and not self._running.done():
            await asyncio.wait([self._running])
        self._running = on_daemon_thread(lambda: select(snapshot, room))
        return await asyncio.shield(self._running)
