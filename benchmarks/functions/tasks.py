"""Described functions without their bodies. A longer sample starts with the shorter one."""

import gzip
import json
import random
import re
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from tree_sitter import Node

from benchmarks.accuracy.tasks import Task, in_split
from benchmarks.grammars import FUNCTIONS, descendants, function_around, tree_of

EXTENSIONS = {"go": "go", "typescript": "ts", "rust": "rs", "ruby": "rb"}
_BODY_LINES = range(3, 26)
_FEWEST_WORDS = 4
_TESTS = re.compile(r"(?:^|[/._])(?:tests?|specs?|vendor|node_modules)[/._]")


def humaneval(folder: Path, split: str, rng: random.Random) -> Iterator[Task]:
    """The row that hides a solution's first line has the problem's own prompt."""
    with gzip.open(folder / "HumanEval-SingleLineInfilling.jsonl.gz", "rt") as file:
        rows = sorted(map(json.loads, file), key=lambda row: -len(row["prompt"]))
    problems = {row["task_id"].rpartition("/")[0].partition("/")[2]: row for row in rows}
    names = sorted(name for name in problems if in_split(name, split))
    for name in rng.sample(names, len(names)):
        row = problems[name]
        body = row["canonical_solution"] + row["suffix"]
        before = f"{row['prompt'].rstrip()}\n{indent_of(body)}"
        test = f"{row['test']}\ncheck({row['entry_point']})"
        yield Task(name, None, "main.py", "python", before, "\n", body.strip(), False, test)


def real_bodies(
    folders: list[Path], language: str, split: str, rng: random.Random
) -> Iterator[Task]:
    """One from each file. Every other one has no closer below, and in Ruby none has."""
    files = [
        (root, path.relative_to(root).as_posix())
        for root in sorted(folder.resolve() for folder in folders)
        for path in sorted(root.rglob(f"*.{EXTENSIONS[language]}"))
    ]
    files = [file for file in files if in_split(file[1], split) and not _TESTS.search(file[1])]
    closers = cycle([language != "ruby", False])
    for root, path in rng.sample(files, len(files)):
        text = (root / path).read_text(errors="replace")
        if bodies := described_bodies(text, language):
            rows, lines = rng.choice(bodies), text.split("\n")
            end = rows.stop if next(closers) else rows.stop + 1
            body = "\n".join(lines[rows.start : end]).lstrip("\n")
            before = "\n".join([*lines[: rows.start], indent_of(body)])
            after = "\n".join(["", *lines[end:]])
            id_ = f"{root.name}/{path}:{rows.start + 1}"
            yield Task(id_, root, path, language, before, after, body.lstrip(), False)


def described_bodies(text: str, language: str) -> list[range]:
    """The rows between each header and its closer."""
    root, lines = tree_of(text, language), text.split("\n")
    if root.has_error:
        return []
    return [
        rows
        for node in descendants(root)
        if node.type in FUNCTIONS and not function_around(node.parent)
        if len(rows := _body_rows(node, lines)) in _BODY_LINES
        if _words_above(node.start_point.row, lines) >= _FEWEST_WORDS
    ]


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _body_rows(function: Node, lines: list[str]) -> range:
    field, last = function.child_by_field_name, function.end_point.row
    if not field("body") or lines[last].strip() not in ("}", "end"):
        return range(0)
    if lines[last].strip() == "end":
        return range((field("parameters") or field("name")).end_point.row + 1, last)
    header = field("body").start_point.row
    return range(header + 1, last) if lines[header].endswith("{") else range(0)


def _words_above(row: int, lines: list[str]) -> int:
    words = 0
    for line in map(str.strip, reversed(lines[:row])):
        if line == "#[test]":
            return 0
        if not line.startswith(("//", "/*", "*", "#")):
            break
        # Rust's attributes stand between the comment and the header.
        words += 0 if line.startswith("#[") else len(re.findall(r"[A-Za-z]{2,}", line))
    return words
