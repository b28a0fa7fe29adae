"""A repository's other files: indexed in the background, and searched for what a cursor needs."""

import asyncio
import math
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from backends.threads import on_daemon_thread
from completion import policy
from completion.context.query import Query
from completion.context.signatures import signatures
from completion.context.similar import Similar
from completion.context.snippet import Snippet
from completion.text.cursor import CursorContext, OpenFile
from completion.text.languages import canonical_id, id_for_file
from completion.text.names import defined_in, definition_term, names_in
from completion.types import Options
from completion.workspace import walk
from completion.workspace.index import MAX_FILES, Index

# The disk is looked at again when it is next needed after this long, never on a timer.
_RESCAN_S = 30
_IMPORTED, _FOUND, _OPEN = 8, 5, 4
# The characters searched in other files, and in the cursor's own.
_SEARCHED_LENGTH, _OWN_LENGTH = 400_000, 48_000
_RECENT_EDIT_LINES = 3


@dataclass(frozen=True)
class Selection:
    """From stable to changing, so that a change keeps as much of the cache as it can."""

    snippets: tuple[Snippet, ...]
    # What was searched, by path.
    files: dict[str, str]


@dataclass(frozen=True)
class Room:
    """In characters: how much context fits, and how much of the file the prompt already has."""

    length: int
    seen_before: int = 0
    seen_after: int = 0


class Library:
    def __init__(self, root: Path | None) -> None:
        self._root = root
        self._index = Index()
        self._stamps: dict[str, tuple[int, int]] = {}
        self._by_stem: dict[str, list[str]] = {}
        self._scanned_at = -math.inf
        self._scanning: asyncio.Future[None] | None = None
        self._searching = threading.Lock()
        self.is_indexed = root is None

    def may_have_more_than(self, cursor: CursorContext) -> bool:
        has_others = any(path != cursor.path for path in islice(self._stamps, 2))
        return has_others or not self.is_indexed or bool(cursor.neighbours())

    def refresh(self) -> None:
        is_idle = self._scanning is None or self._scanning.done()
        if self._root and is_idle and time.monotonic() - self._scanned_at > _RESCAN_S:
            self._scanning = on_daemon_thread(self.scan)

    async def indexed(self, patience_s: float | None = None) -> None:
        self.refresh()
        if self._scanning and not self.is_indexed:
            await asyncio.wait([self._scanning], timeout=patience_s)

    def scan(self) -> None:
        assert self._root
        found = dict(islice(walk.source_files(self._root), MAX_FILES))
        for path in self._stamps.keys() - found.keys():
            self._index.remove(path)
        by_stem: dict[str, list[str]] = {}
        for path in found:
            by_stem.setdefault(_module_name(path), []).append(path)
        known, self._stamps, self._by_stem = self._stamps, found, by_stem
        for path, stamp in found.items():
            if known.get(path) != stamp and not policy.is_secret(path):
                text = walk.read_source(self._root, path)
                self._index.put(path, [*names_in(text), *map(definition_term, defined_in(text))])
        self._scanned_at, self.is_indexed = time.monotonic(), True

    async def select(self, cursor: CursorContext, options: Options, room: Room) -> Selection:
        """From whatever has been indexed so far."""
        self.refresh()
        open_files = cursor.neighbours()

        def search() -> Selection:
            with self._searching:
                return self.search(cursor, open_files, options, room)

        return await on_daemon_thread(search)

    def search(
        self, cursor: CursorContext, open_files: list[OpenFile], options: Options, room: Room
    ) -> Selection:
        def is_allowed(file: OpenFile) -> bool:
            is_kin = _family(file.language_id) == _family(cursor.language_id)
            return is_kin and file.path != cursor.path and not policy.exclusion(file, options)

        cursor = cursor.narrowed(_OWN_LENGTH)
        top = max(len(cursor.before) - room.seen_before, 0)
        in_sight = cursor.before[top:] + cursor.after[: room.seen_after]
        query = Query.at(cursor, in_sight)
        # An open file that the scan left out is ignored, generated, or a link.
        opened = {f.path: f for f in open_files if is_allowed(f) and not self._is_left_out(f.path)}
        imported = self._imported(query, cursor.path, lambda path: is_allowed(self._on_disk(path)))
        weights = {**query.names, **{definition_term(n): 3 * w for n, w in query.names.items()}}
        found = [p for p in self._index.best(weights, 4 * _FOUND) if is_allowed(self._on_disk(p))]
        # The far parts of the cursor's own file are searched like any other.
        far_after = cursor.after[room.seen_after :].partition("\n")[2]
        files = {cursor.path: cursor.before[: cursor.before.rfind("\n", 0, top) + 1] + far_after}
        length, unsearched = room.length, _SEARCHED_LENGTH
        for path in dict.fromkeys([*found[:2], *imported, *islice(opened, _OPEN), *found[:_FOUND]]):
            if len(text := (opened.get(path) or self._on_disk(path)).read()) <= unsearched:
                files[path], unsearched = text, unsearched - len(text)

        changing = _recent_edit(list(opened.values()), files, length // 4)
        similar = Similar(query, files)
        changing = similar.passage(length * 3 // 10) + changing
        shown = "\n".join([in_sight, *(snippet.text for snippet in changing)])
        changing = similar.lines(cursor.path, shown, length * 9 // 20) + changing
        length -= sum(len(snippet.path) + len(snippet.text) for snippet in changing)
        snippets = signatures(query, files, {cursor.path, *imported}, length) + changing
        return Selection(tuple(snippet for snippet in snippets if snippet.text), files)

    def _is_left_out(self, path: str) -> bool:
        return (
            self._root is not None
            and path not in self._stamps
            and os.path.lexists(self._root / path)
        )

    def _on_disk(self, path: str) -> OpenFile:
        root = self._root
        return OpenFile(
            path, id_for_file(path), lambda: walk.read_source(root, path) if root else ""
        )

    def _imported(
        self, query: Query, own_path: str, is_allowed: Callable[[str], bool]
    ) -> list[str]:
        """Of files with one name, the one whose folders the imports also name, else the nearest."""
        context = query.modules | set(PurePosixPath(own_path.lower()).parent.parts)

        def strangeness(path: str) -> tuple[int, str]:
            folders = path.lower().split("/")[:-1]
            return sum(-1 if folder in context else 2 for folder in folders), path

        namesakes = (sorted(self._by_stem.get(word, ()), key=strangeness) for word in query.modules)
        paths = [path for group in namesakes for path in islice(filter(is_allowed, group), 1)]
        return sorted(paths, key=lambda path: (-query.parts.get(_module_name(path), 0), path))[
            :_IMPORTED
        ]


def _module_name(path: str) -> str:
    file = PurePosixPath(path.lower())
    return file.parent.name if file.stem in ("__init__", "index", "mod", "init") else file.stem


def _family(language_id: str) -> str:
    """Languages that use each other's names."""
    language_id = canonical_id(language_id)
    is_script = "script" in language_id.replace("shellscript", "") or language_id == "vue"
    return "javascript" if is_script else language_id.replace("cpp", "c")


def _recent_edit(opened: list[OpenFile], files: dict[str, str], length: int) -> list[Snippet]:
    file = next((file for file in opened if file.edited_line is not None), None)
    if file is None or file.edited_line is None or file.path not in files:
        return []
    start = max(file.edited_line - _RECENT_EDIT_LINES, 0)
    lines = files[file.path].split("\n")[start : file.edited_line + 2]
    while len(text := "\n".join(lines)) > length:
        del lines[0]
    return [Snippet(file.path, text)]
