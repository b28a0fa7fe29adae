"""Mines files that a commit changed in a few small places."""

import json
import random
import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import zip_longest
from pathlib import Path

from completion.text.languages import id_for_file

LANGUAGES = ("python", "typescript", "javascript", "go", "rust", "ruby", "c")
_PLACES = range(2, 9)
_MOST_LINES = 5
_LONGEST_LINE = 1_000
_NOT_OURS = re.compile(r"(?:^|/)(?:vendor|third_party|node_modules|deps|dist|build)/|\.min\.")
_GENERATED = re.compile(r"generated (?:by|from|file)|@generated|do not edit", re.IGNORECASE)
_HUNK_HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


@dataclass(frozen=True)
class Hunk:
    """Whole lines. `start` is an offset into the text once the hunks above have been applied."""

    start: int
    old: str
    new: str

    @property
    def caret(self) -> int:
        """At the end of the last new line."""
        return self.start + len(self.new.removesuffix("\n").removesuffix("\r"))

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.start + len(self.old) :]


@dataclass(frozen=True)
class Case:
    repository: str
    commit: str
    path: str
    language: str
    old: str
    hunks: tuple[Hunk, ...]
    result: str

    @property
    def id(self) -> str:
        return f"{self.repository}@{self.commit[:10]}:{self.path}"


def mine(repositories: Iterable[Path], seed: int = 1) -> Iterator[Case]:
    """The repositories take turns. A longer sample starts with the shorter one."""
    each = [_cases_of(repository, random.Random(seed)) for repository in repositories]
    for cases in zip_longest(*each):
        yield from filter(None, cases)


def save(cases: Iterable[Case], file: Path) -> None:
    file.write_text("".join(f"{json.dumps(asdict(case))}\n" for case in cases))


def load(file: Path) -> list[Case]:
    rows = map(json.loads, file.read_text().splitlines())
    return [Case(**row | {"hunks": tuple(Hunk(**each) for each in row["hunks"])}) for row in rows]


def _cases_of(repository: Path, rng: random.Random) -> Iterator[Case]:
    """At most one file of a commit, so that no sweeping change weighs more than another."""
    modified = ("--no-merges", "--no-renames", "--diff-filter=M", "--name-only")
    log = _git(repository, "log", *modified, "--format=%x00%H")
    commits = [entry.strip().split("\n") for entry in log.split("\0")[1:]]
    for commit, *paths in rng.sample(commits, len(commits)):
        paths = [path for path in paths if id_for_file(path) in LANGUAGES]
        cases = (_case(repository, commit, path) for path in rng.sample(paths, len(paths)))
        if case := next(filter(None, cases), None):
            yield case


def _case(repository: Path, commit: str, path: str) -> Case | None:
    if _NOT_OURS.search(path):
        return None
    versions = f"{commit}^:{path}", f"{commit}:{path}"
    try:
        old, new = (_git(repository, "cat-file", "blob", version) for version in versions)
    except UnicodeDecodeError:
        return None
    if _GENERATED.search(old[:1000]) or max(map(len, old.split("\n"))) > _LONGEST_LINE:
        return None
    diff = _git(repository, "diff", "--unified=0", "--no-color", "--no-ext-diff", *versions)
    hunks = tuple(_hunks(old, new, diff))
    if len(hunks) not in _PLACES or not all(map(_is_small, hunks)):
        return None
    result = old
    for hunk in hunks:
        result = hunk.applied_to(result)
    return Case(repository.name, commit, path, id_for_file(path), old, hunks, result)


def _hunks(old: str, new: str, diff: str) -> Iterator[Hunk]:
    """Without those that change only white space."""
    old_lines, new_lines = (re.findall(r".*\n|.+", text) for text in (old, new))
    growth = 0
    for header in _HUNK_HEADER.findall(diff):
        old_rows, new_rows = _rows(*header[:2]), _rows(*header[2:])
        removed, added = "".join(old_lines[old_rows]), "".join(new_lines[new_rows])
        if "".join(removed.split()) != "".join(added.split()):
            yield Hunk(sum(map(len, old_lines[: old_rows.start])) + growth, removed, added)
            growth += len(added) - len(removed)


def _rows(first: str, count: str) -> slice:
    """Git counts from 1, and names an empty range by the line above it."""
    start = int(first) - (count != "0")
    return slice(start, start + int(count or 1))


def _is_small(hunk: Hunk) -> bool:
    return max(hunk.old.count("\n"), hunk.new.count("\n")) <= _MOST_LINES


def _git(repository: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", repository, *arguments]).decode()
