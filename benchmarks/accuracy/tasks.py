"""The tasks, in a seeded order. A longer sample starts with the shorter one."""

import ast
import gzip
import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
import warnings
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpus import Package, Passage, passages
from completion.postprocess.syntax.parsing import parses
from completion.text.grammars import parser_for
from completion.text.names import NAME, defined_in

_TEST_LIMIT_S = 5
# Neighbouring tasks share the start of their prompts, which saves every side much reading.
_NEIGHBOURS = 3
# llama-server puts these in every prompt. A problem has no names, so we are given the same.
PEERS_PROJECT_NAME, _PEERS_FILE_NAME = "myproject", "filename"


@dataclass(frozen=True)
class Task:
    id: str
    root: Path | None
    path: str
    language: str
    before: str
    after: str
    truth: str
    is_one_line: bool = True
    # Python that fails if the program is wrong. Without it, the text must match exactly.
    test: str = ""
    # Whether only the name at the cursor must be right.
    is_one_name: bool = False

    def name_from(self, text: str) -> str:
        """The name at the cursor, with that text after it."""
        return re.split(r"\W", self.before)[-1] + re.split(r"\W", text)[0]

    def is_solved_by(self, document: str) -> bool:
        if self.is_one_name:
            return self.name_from(document[len(self.before) :]) == self.name_from(self.truth)
        if not self.test:
            return document == self.before + self.truth + self.after
        with tempfile.TemporaryDirectory() as folder:
            try:
                done = subprocess.run(
                    [sys.executable, "-I", "-"],
                    input=f"{document}\n{self.test}".encode(),
                    cwd=folder,
                    capture_output=True,
                    timeout=_TEST_LIMIT_S,
                )
            except subprocess.TimeoutExpired:
                return False
        return done.returncode == 0

    def is_broken_by(self, document: str) -> bool:
        """Only files that parse with the true text can be broken."""
        return self._parses(self.before + self.truth + self.after) and not self._parses(document)

    def _parses(self, text: str) -> bool:
        if self.language != "python":
            return parses(parser_for(self.language), text)
        # Stricter than the grammar by which infilld judges itself.
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(text)
        except SyntaxError:
            return False
        return True


def in_split(name: str, split: str) -> bool:
    """A third of the files and problems are for tuning, and the rest for reporting."""
    return (zlib.crc32(name.encode()) % 3 == 0) == (split == "tune")


def humaneval(file: Path, split: str, rng: random.Random, *, is_one_line: bool) -> Iterator[Task]:
    problems: dict[str, list[dict[str, str]]] = {}
    with gzip.open(file, "rt") as rows:
        for row in map(json.loads, rows):
            problems.setdefault(row["task_id"].rpartition("/")[0].partition("/")[2], []).append(row)
    names = [name for name in problems if in_split(name, split)]
    for name in rng.sample(names, len(names)):
        for row in rng.sample(problems[name], min(len(problems[name]), _NEIGHBOURS)):
            # As in an editor, the line exists, and is empty.
            after = "\n" * is_one_line + row["suffix"]
            test = f"{row['test']}\ncheck({row['entry_point']})"
            truth = row["canonical_solution"]
            yield Task(
                row["task_id"],
                None,
                _PEERS_FILE_NAME,
                "python",
                row["prompt"],
                after,
                truth,
                is_one_line,
                test,
            )


def real_lines(
    packages: Sequence[Package], split: str | None, rng: random.Random, *, is_cross_file: bool
) -> Iterator[Task]:
    """The packages take turns. Without a split, all their files count."""
    each = [
        _lines_of(package, split, random.Random(rng.random()), is_cross_file)
        for package in packages
    ]
    for group in filter(None, itertools.chain(*itertools.zip_longest(*each))):
        yield from group


def _lines_of(
    package: Package, split: str | None, rng: random.Random, is_cross_file: bool
) -> list[list[Task]]:
    texts = {path: path.read_text() for path in package.sources()}
    defined = {name for text in texts.values() for name in defined_in(text)}
    groups = []
    for path in (path for path in package.sources(150) if not split or in_split(path.name, split)):
        foreign = defined - defined_in(texts[path])
        lines = sorted(passages(package, path, 1, rng), key=lambda line: len(line.before))
        tasks = [task for line in lines if (task := _task(line, foreign, is_cross_file, rng))]
        of_file = [tasks[n : n + _NEIGHBOURS] for n in range(0, len(tasks), _NEIGHBOURS)]
        groups += rng.sample(of_file, min(len(of_file), 4))
    return rng.sample(groups, len(groups))


def _task(line: Passage, foreign: set[str], is_cross_file: bool, rng: random.Random) -> Task | None:
    """The cursor is inside a word or a call, or at the start of a name from another file."""
    text, names = line.text, list(NAME.finditer(line.text))
    if re.match(r"import\b|from\b|export (?:type )?\{|\} from\b|\w+,$", text):
        return None
    if is_cross_file:
        # Only names that the nearby code does not already show how to use.
        nearby = line.before[-2000:] + line.after[:600]
        cuts = [
            n.start() + rng.randrange(3) for n in names if n[0] in foreign and n[0] not in nearby
        ][:1]
    elif any(name[0] in foreign for name in names):
        return None
    else:
        cuts = [rng.randrange(name.start() + 1, name.end()) for name in names]
        cuts += [call.end() for call in re.finditer(r"\w\((?!\))", text)]
    if not cuts:
        return None
    cut, root = rng.choice(cuts), line.package.root
    path = line.path.relative_to(root).as_posix()
    id_ = f"{path}:{line.before.count(chr(10)) + 1}:{cut}"
    return Task(
        id_, root, path, line.package.language, line.before + text[:cut], line.after, text[cut:]
    )
