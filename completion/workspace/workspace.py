"""The owner of one root's open files, edits and index, and the snapshot that a request gets."""

import asyncio
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from completion.policy.git import stamp_of
from completion.policy.installed import is_installed
from completion.policy.reading import ReadPolicy
from completion.text.commit_messages import has_diff
from completion.text.cursor import CursorContext
from completion.types import Options
from completion.workspace.edits import Edit, EditLog
from completion.workspace.files import UnreadableError, read_text
from completion.workspace.hints import Hint
from completion.workspace.history import Burst, joined
from completion.workspace.repository import Repository
from completion.workspace.roots import is_project
from completion.workspace.walk import MAX_FILE_BYTES, is_own_code, read_source

# Enough for a member inside a call inside a call.
_HINTS_KEPT = 6


@dataclass(frozen=True, eq=False)
class OpenFile:
    """One version of an open document."""

    path: str
    language_id: str
    # With LF line ends.
    read: Callable[[], str]
    # For a document that is no file: the files that it may show, as in a diff view.
    aliases: tuple[Path, ...] = ()


class Workspace:
    def __init__(
        self, root: Path | None = None, *, is_editors_folder: bool = False, name: str = "workspace"
    ) -> None:
        self.root = root
        self.name = root.name if root else name
        # Whether the editor reports changes on disk.
        self.is_watched = False
        self._log = EditLog()
        self._bursts: tuple[Burst, ...] = ()
        self._hints: tuple[Hint, ...] = ()
        # The last changed or visited comes last, with the revision that its change made.
        self._open: dict[Hashable, tuple[OpenFile, int]] = {}
        descends = root is not None and is_project(root, is_editors_folder=is_editors_folder)
        self.repository = Repository(root, self._log.note_change, descends=descends)

    @property
    def has_open_files(self) -> bool:
        return bool(self._open)

    def put(self, key: Hashable, file: OpenFile, edits: Sequence[Edit] = ()) -> None:
        """Without `edits`, the whole text is new."""
        if (old := self._open.pop(key, None)) is None:
            self.repository.mark_stale()
        elif edits:
            self._bursts = joined(self._bursts, edits, old[0].read, file.read)
        self._log.note_change(file.path)
        self._log.jumps += not edits
        for edit in edits:
            self._log.append(edit)
        self._open[key] = file, self._log.revision

    def remove(self, key: Hashable) -> None:
        path = self._open.pop(key)[0].path
        self._log.note_change(path)
        self._bursts = tuple(burst for burst in self._bursts if burst.path != path)
        self.repository.mark_stale()

    def visit(self, key: Hashable) -> None:
        self._open[key] = self._open.pop(key)

    def put_hint(self, hint: Hint) -> None:
        self._hints = (hint, *(old for old in self._hints if old.before != hint.before))[
            :_HINTS_KEPT
        ]
        self._log.note_change()

    def forget_changes(self) -> None:
        self._bursts = ()

    def snapshot(self, cursor: CursorContext, options: Options, policy: ReadPolicy) -> "Snapshot":
        log, opened = self._log, tuple(self._open.values())
        revision = log.revision_besides(cursor.path)
        edits = (*log.edits,), self._bursts
        return Snapshot(
            cursor, options, policy, self, revision, *edits, opened, log.jumps, self._hints
        )

    async def refreshed(self, old: "Snapshot", patience_s: float | None = None) -> "Snapshot":
        """After a look at the disk, if one is due. One that takes longer goes on meanwhile."""
        if not old.options.cross_file:
            return old
        paths = [old.cursor.path, *(file.path for file, _ in self._open.values())]
        first = {path[: path.rfind("/") + 1] for path in paths if is_own_code(path)}
        with suppress(TimeoutError):
            async with asyncio.timeout(patience_s):
                await self.repository.refresh(old.policy, first, is_watched=self.is_watched)
        return self.snapshot(old.cursor, old.options, old.policy)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All that a request depends on. Other files are read only through it."""

    cursor: CursorContext
    options: Options
    policy: ReadPolicy
    workspace: Workspace
    # It changes with every file but the cursor's.
    revision: int
    # The oldest first.
    edits: tuple[Edit, ...]
    bursts: tuple[Burst, ...]
    _open: tuple[tuple[OpenFile, int], ...]
    _jumps: int
    _hints: tuple[Hint, ...]

    @cached_property
    def exclusion(self) -> str | None:
        """Why the cursor's file gets no suggestions, if that is so."""
        cursor = self.cursor
        for file in cursor.aliases or [self.absolute(cursor.path)]:
            if reason := self.policy.exclusion(file, cursor.language_id):
                return f"{cursor.path} gets no suggestions: {reason}"
        if cursor.is_commit_message and (cursor.far_head or has_diff(cursor.before)):
            return "The diff below a commit message gets no suggestions."
        return None

    @cached_property
    def open_files(self) -> Mapping[str, tuple[OpenFile, int]]:
        """The other ones, the last used first. A file wins over a view of the same name."""
        found: dict[str, tuple[OpenFile, int]] = {}
        for file, revision in reversed(self._open):
            if file.path not in found or (found[file.path][0].aliases and not file.aliases):
                found[file.path] = file, revision
        found.pop(self.cursor.path, None)
        return found

    @property
    def own_file(self) -> OpenFile | None:
        """None for a commit message, whose whole text may have the diff of excluded files."""
        if self.cursor.is_commit_message:
            return None
        files = (file for file, _ in self._open if not file.aliases)
        return next((file for file in files if file.path == self.cursor.path), None)

    @cached_property
    def hints(self) -> list[Hint]:
        """Those that hold at the cursor, and come from no file that is shut out."""
        hints = (hint for hint in self._hints if hint.holds_at(self.cursor))
        return [hint for hint in hints if all(map(self.may_read, hint.files))]

    def version(self, path: str) -> Hashable:
        """It changes with the file's text. None if the file may not be read, or has gone.

        The version of the cursor's own file stays the same while it is typed in at one place.
        """
        if path == self.cursor.path:
            return self._jumps
        absolute = self.absolute(path)
        if path not in self.open_files:
            return stamp_of(absolute) if self.policy.may_read(absolute) else None
        file, revision = self.open_files[path]
        may_read = (self.policy.may_read(f, file.language_id) for f in file.aliases or [absolute])
        is_link_out = not Path(os.path.realpath(absolute)).is_relative_to(self._real_root)
        return revision if is_own_code(path) and all(may_read) and not is_link_out else None

    def read(self, path: str) -> str:
        """As it is in the editor, or else on disk. Empty if it may not be read."""
        if path == self.cursor.path:
            return f"{self.cursor.far_head}\n{self.cursor.before}{self.cursor.after}"
        if self.version(path) is None:
            return ""
        if path in self.open_files:
            return self.open_files[path][0].read()
        return read_source(self.workspace.root, path) if self.workspace.root else ""

    def may_read(self, file: Path) -> bool:
        """Of a file anywhere. Git's ignore files do not hide a library."""
        if is_installed(Path(os.path.realpath(file))):
            return self.options.libraries and not self.policy.exclusion(file)
        return self.policy.may_read(file)

    def version_of(self, file: Path) -> Hashable:
        """Of a file anywhere. It changes with the file's text, and with whether it may be read."""
        path = self.path_of(file)
        if path and path in self.open_files:
            return self.version(path)
        return self.may_read(file) and stamp_of(file)

    def text_of(self, file: Path) -> str:
        """Of a file anywhere. Empty if it may not be read."""
        if path := self.path_of(file):
            return self.read(path)
        with suppress(UnreadableError):
            return read_text(file, MAX_FILE_BYTES) if self.may_read(file) else ""
        return ""

    def path_of(self, file: Path) -> str | None:
        """None for a library's file, and for one that lies, or leads, outside the workspace."""
        real = Path(os.path.realpath(file))
        is_inside = self.workspace.root and real.is_relative_to(self._real_root)
        if not is_inside or is_installed(real.relative_to(self._real_root)):
            return None
        return real.relative_to(self._real_root).as_posix()

    def absolute(self, path: str) -> Path:
        return (self.workspace.root or Path("/")) / path

    @cached_property
    def _real_root(self) -> str:
        return os.path.realpath(self.absolute(""))
