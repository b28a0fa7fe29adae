"""Real code to type: public packages, fetched once into the cache folder."""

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
_INSTALLED = {"python": ".venv/lib/python3.11/site-packages", "typescript": "node_modules"}


@dataclass(frozen=True)
class Package:
    name: str
    language: str
    requirement: str
    files: str
    # The requirements that it imports, installed as its developer would have them.
    libraries: tuple[str, ...] = ()

    @property
    def root(self) -> Path:
        root = _CACHE / re.sub(r"\W+", "-", self.requirement).strip("-") / self.name
        if not root.exists():
            self._fetch(root)
        return root

    @property
    def installed(self) -> Path:
        return self.root / _INSTALLED[self.language]

    def sources(self, least_lines: int = 0) -> list[Path]:
        paths = sorted(path for path in self.root.glob(self.files) if "test" not in path.name)
        return [path for path in paths if path.read_text().count("\n") >= least_lines]

    def _fetch(self, root: Path) -> None:
        progress(f"Fetching {self.requirement}")
        with tempfile.TemporaryDirectory() as scratch:
            whole, kept = Path(scratch, "whole"), Path(scratch, "kept")
            self._unpack(self.requirement, whole)
            # Only the sources: a built copy would give the answers away.
            for path in whole.glob(self.files):
                copy = kept / path.relative_to(whole)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
            (kept / ".git").mkdir()
            for library in self.libraries:
                folder = "" if self.language == "python" else library.rpartition("@")[0]
                self._unpack(library, kept / _INSTALLED[self.language] / folder)
            root.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(kept, root)

    def _unpack(self, requirement: str, folder: Path) -> None:
        if self.language == "python":
            install = ["uv", "pip", "install", "-q", "--no-deps", "--target", folder]
            subprocess.run([*install, requirement], check=True)
            return
        with tempfile.TemporaryDirectory() as scratch:
            pack = ["npm", "pack", "-s", requirement]
            subprocess.run(pack, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
                archive.extractall(scratch, filter="data")
            folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(Path(scratch, "package"), folder)


PACKAGES = (
    Package("pygls", "python", "pygls==3.0.0", "pygls/**/*.py"),
    Package("query-core", "typescript", "@tanstack/query-core@5.108.9", "src/*.ts"),
    Package("tree-sitter", "c", "tree-sitter@0.25.1", "vendor/tree-sitter/lib/src/*.[ch]"),
)


def _python(requirement: str, module: str, *libraries: str) -> Package:
    return Package(module, "python", requirement, f"{module}/**/*.py", libraries)


def _typescript(requirement: str, *libraries: str) -> Package:
    name = requirement.rpartition("@")[0].rpartition("/")[2]
    return Package(name, "typescript", requirement, "src/**/*.ts", libraries)


_CLOUD_CLI = _python("fastapi-cloud-cli==0.29.3", "fastapi_cloud_cli", "rich-toolkit==0.20.6")
_AI_CLIENT = _typescript("@tanstack/ai-client@1.4.0", "@tanstack/ai@1.11.0")
# Nothing was tuned on any of their files.
NEW_PACKAGES = (_CLOUD_CLI, _AI_CLIENT)
# By split: callers of libraries that are too new or too rare for a model of 2024 to know.
CALLERS = {
    "tune": (
        _python("import-linter==2.18", "importlinter", "grimp==3.21"),
        _python("cyclopts==5.10.0", "cyclopts", "docstring-parser==0.18.0"),
        _python(
            "harlequin==2.17.0",
            "harlequin",
            "textual-fastdatatable==0.19.5",
            "textual-textarea==0.18.1",
        ),
        _typescript(
            "@tanstack/electric-db-collection@0.4.10",
            "@electric-sql/client@1.5.28",
            "@tanstack/db@0.9.2",
        ),
    ),
    "report": (
        _python("mkdocstrings-python==2.0.12", "mkdocstrings_handlers", "griffelib==2.5.0"),
        _python("pydantic-evals==2.82.0", "pydantic_evals", "pydantic-ai-slim==2.82.0"),
        _python("pointblank==1.1.1", "pointblank", "narwhals==2.31.0"),
        _CLOUD_CLI,
        _typescript(
            "@ai-sdk/anthropic@4.0.119", "@ai-sdk/provider@4.0.40", "@ai-sdk/provider-utils@5.0.91"
        ),
        _typescript("@tanstack/offline-transactions@1.0.53", "@tanstack/db@0.8.7"),
        _AI_CLIENT,
    ),
}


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
