"""For a commit message: the staged diff, and the subjects of the commits before.

A small model writes about the diff if the message is the argument of a `git commit -m` that follows
it. It copies any earlier subject that stands near, so those are set apart as another file.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from completion.context.search import Search
from completion.context.snippet import Snippet
from completion.workspace.workspace import Snapshot

if TYPE_CHECKING:
    from completion.workspace.commit.pending import StagedFile

# Of the budget. A diff takes more tokens than code of its length, so some is left over.
_SUBJECTS_SHARE, _DIFF_SHARE = 0.15, 0.75
_MOST_NAMED, _MOST_OPENED = 6, 12


def find(search: Search, snapshot: Snapshot, budget: int) -> list[Snippet]:
    # Not before it is needed: dulwich is slow to import.
    from completion.workspace.commit.pending import pending_commit

    subjects, files = pending_commit(snapshot)
    message = (snapshot.absolute(snapshot.cursor.path),)
    history = "\n".join(_first_lines(subjects, int(budget * _SUBJECTS_SHARE)))
    commands = _commands(files, int(budget * _DIFF_SHARE)) if files else ""
    return [
        Snippet("old/history.txt", history, files=message),
        Snippet("", commands, files=message, leads=True),
    ]


def _commands(files: Sequence["StagedFile"], budget: int) -> str:
    files = sorted(files, key=lambda file: file.hunks is None)
    names = " ".join(_first_lines([file.path for file in files[:_MOST_NAMED]], budget // 6))
    ending = f'$ # Describe what changed in {names}\n$ git commit -m "'
    headers = _first_lines([file.header for file in files], budget // 2)
    diffs = [file.hunks() for file in files[: min(len(headers), _MOST_OPENED)] if file.hunks]
    left = budget - _size([*headers, ending])
    # What the short ones leave of an equal share goes to the longer ones.
    order = sorted(range(len(diffs)), key=lambda number: _size(diffs[number]))
    for done, number in enumerate(order):
        lines = _first_lines(diffs[number], left // (len(diffs) - done))
        headers[number] = "\n".join([headers[number], *lines])
        left -= _size(lines)
    return "\n".join(["$ git diff --staged", *headers, ending])


def _first_lines(lines: Sequence[str], room: int) -> list[str]:
    return [line for line in lines if (room := room - _size([line])) >= 0]


def _size(lines: Sequence[str]) -> int:
    """In bytes, which tell the tokens of other scripts better than characters do."""
    return sum(len(line.encode()) + 1 for line in lines)
