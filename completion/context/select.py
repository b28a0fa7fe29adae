"""Asks each context source in turn, and shares the budget among them."""

import asyncio
from dataclasses import dataclass, replace

from backends.threads import on_daemon_thread
from completion.context.held import Context, names_on_line
from completion.context.search import Search
from completion.context.snippet import Snippet
from completion.context.sources import recent_edit, signatures, similar_lines, similar_passage
from completion.workspace.workspace import Snapshot

# Each with the largest share of the budget that it may take. The first ends up nearest the cursor.
SOURCES = (
    (recent_edit.find, 0.25),
    (similar_passage.find, 0.3),
    (similar_lines.find, 0.45),
    (signatures.find, 1.0),
)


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
    for find, share in SOURCES:
        found = find(search, snapshot, max(min(int(share * room.budget), left), 0))
        snippets[:0] = (replace(each, version=versions[each.path]) for each in found if each.text)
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
