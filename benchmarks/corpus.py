"""Real code to type: three public packages, fetched once into the cache folder."""

import random
import re
import shutil
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from harness.running import progress

_CACHE = user_cache_path("infilld", appauthor=False) / "corpus"


@dataclass(frozen=True)
class Package:
    name: str
    language: str
    requirement: str
    files: str

    @property
    def root(self) -> Path:
        root = _CACHE / re.sub(r"\W+", "-", self.requirement).strip("-") / self.name
        if not root.exists():
            self._fetch(root)
        return root

    def sources(self, least_lines: int = 0) -> list[Path]:
        paths = sorted(path for path in self.root.glob(self.files) if "test" not in path.name)
        return [path for path in paths if path.read_text().count("\n") >= least_lines]

    def _fetch(self, root: Path) -> None:
        progress(f"Fetching {self.requirement}")
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "package")
            if self.language == "python":
                install = ["uv", "pip", "install", "-q", "--no-deps", "--target", folder]
                subprocess.run([*install, self.requirement], check=True)
            else:
                subprocess.run(
                    ["npm", "pack", "-s", self.requirement],
                    cwd=scratch,
                    check=True,
                    stdout=subprocess.DEVNULL,
                )
                with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
                    archive.extractall(scratch, filter="data")
            # Only the sources: a built copy would give the answers away.
            for path in folder.glob(self.files):
                copy = Path(scratch, "kept", path.relative_to(folder))
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
            Path(scratch, "kept", ".git").mkdir()
            root.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(Path(scratch, "kept"), root)


PACKAGES = (
    Package("pygls", "python", "pygls==3.0.0", "pygls/**/*.py"),
    Package("query-core", "typescript", "@tanstack/query-core@5.108.9", "src/*.ts"),
    Package("tree-sitter", "c", "tree-sitter@0.25.1", "vendor/tree-sitter/lib/src/*.[ch]"),
)


@dataclass(frozen=True)
class Passage:
    """Lines that are taken out of a file, to be written again. They start after the indent."""

    package: Package
    path: Path
    before: str
    text: str
    after: str


def code_lines(text: str) -> list[bool]:
    """Which lines are plain code with their brackets closed, and neither trivial nor huge."""
    prose = r'(?s)""".*?"""|/\*.*?\*/'
    code = re.sub(prose, lambda found: re.sub(r"[^\n]", "#", found.group()), text)
    return [
        12 <= len(line.strip()) <= 70
        and line.isascii()
        and not re.search("#|//", line)
        and all(line.count(opener) == line.count(closer) for opener, closer in ("()", "[]"))
        for line in code.split("\n")
    ]


def passages(package: Package, path: Path, length: int, rng: random.Random) -> list[Passage]:
    """Every run of `length` lines below the imports, in random order. Later ones may be short."""
    text = path.read_text()
    lines, is_code = text.split("\n"), code_lines(text)
    fits = [
        code or bool(re.fullmatch(r"[ \t]*[\w{}][\w{} :;]*", line))
        for line, code in zip(lines, is_code, strict=True)
    ]
    starts = [n for n in range(40, len(lines) - length) if is_code[n] and all(fits[n : n + length])]
    rng.shuffle(starts)
    found = []
    for start in starts:
        taken = "\n".join(lines[start : start + length])
        indent = taken[: len(taken) - len(taken.lstrip())]
        before, after = (
            "\n".join([*lines[:start], indent]),
            "\n".join(["", *lines[start + length :]]),
        )
        found.append(Passage(package, path, before, taken.strip(), after))
    return found
