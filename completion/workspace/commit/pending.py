"""The commit that the cursor's message is for, as far as it may be read."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dulwich.objects import Commit

from completion.text.commit_messages import MESSAGE_BOX
from completion.workspace.commit.checkout import Checkout
from completion.workspace.commit.diffs import hunks
from completion.workspace.commit.history import earlier_commits
from completion.workspace.commit.staged import Staged, staged
from completion.workspace.walk import is_own_code
from completion.workspace.workspace import Snapshot

_LONGEST_SUBJECT = 100
_SET_BY_GIT = re.compile(rb"(?:fixup|squash|amend)! ")
_LOCK_FILE = re.compile(r"[.-]lock(?:\.json|\.yaml)?$|\bgo\.sum$")


class StagedFile(NamedTuple):
    # As in a diff.
    header: str
    # Reads its changed lines. None where they would tell nothing, or may not be told.
    hunks: Callable[[], tuple[str, ...]] | None = None


def pending_commit(snapshot: Snapshot) -> tuple[list[str], list[StagedFile]]:
    """The latest subjects as `git log --oneline` has them, and the staged files."""
    cursor = snapshot.cursor
    try:
        if not (checkout := Checkout.of_message(snapshot.absolute(cursor.path))):
            return [], []
        commits = earlier_commits(checkout, cursor.spells)
        base = commits[0].tree if commits else None
        changes = staged(checkout, base, is_committing=cursor.language_id != MESSAGE_BOX)
    # Dulwich has no common error for a damaged repository.
    except Exception as error:
        logging.warning("Cannot read the repository of a commit message: %s", type(error).__name__)
        return [], []
    return _subjects(commits), [*_files(changes, checkout, snapshot)]


def _subjects(commits: tuple[Commit, ...]) -> list[str]:
    written = [c for c in commits if len(c.parents) < 2 and not _SET_BY_GIT.match(c.message)]
    lines = (b"%b %b" % (c.id[:7], c.message.partition(b"\n")[0]) for c in written)
    return [line.decode(errors="replace")[:_LONGEST_SUBJECT] for line in lines]


def _files(found: Staged, checkout: Checkout, snapshot: Snapshot) -> Iterator[StagedFile]:
    readable = {
        version.path
        for change in found.changes
        if (version := change.new or change.old)
        and _may_read(version.path, checkout.work_tree, snapshot)
    }
    gone = [old for old, new in found.changes if old and not new]
    # A file that is new may be an excluded one under another name.
    trusts_new = found.is_whole and all(old.path in readable for old in gone)
    gone = [old for old in gone if old.path in readable]
    for old, new in found.changes:
        if not new or new.path not in readable:
            continue
        path = _printable(new.path)
        if not old and (source := next((each for each in gone if each.id == new.id), None)):
            gone.remove(source)
            yield StagedFile(_header(_printable(source.path), path, "renamed"))
            continue
        is_code = new.is_regular and is_own_code(path) and not _LOCK_FILE.search(path)
        read = (
            partial(hunks, checkout.common, old, new) if is_code and (old or trusts_new) else None
        )
        yield StagedFile(_header(path, path, "" if old else "new file"), read)
    # Without their text, which may have moved to an excluded file.
    for path in (_printable(old.path) for old in gone):
        yield StagedFile(_header(path, path, "deleted file"))


def _may_read(path: str, work_tree: Path, snapshot: Snapshot) -> bool:
    """The user's patterns start at the root of a file, which need not be that of the message."""
    parts, policy = PurePosixPath(path).parts, snapshot.policy
    tails = (snapshot.absolute("/".join(parts[start:])) for start in range(len(parts)))
    return policy.may_read(work_tree / path) and not any(map(policy.exclusion, tails))


def _header(old: str, new: str, note: str) -> str:
    return f"diff --git a/{old} b/{new}\n{note}".rstrip()


def _printable(path: str) -> str:
    return re.sub(r"[\0-\x1f]", "?", os.fsencode(path).decode(errors="replace"))
