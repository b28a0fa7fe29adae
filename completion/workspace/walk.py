"""The source files of a repository."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from completion.text.languages import id_for_file, language
from completion.text.lines import with_lf
from completion.workspace.files import UnreadableError, read_text

MAX_FILE_BYTES = 2**18
_MAX_ENTRIES = 200_000

_NEVER_ENTERED = re.compile(r"\..*|node_modules|__pycache__|site-packages|venv|dist|target")
_DATA = {"", "json", "xml", "yaml", "toml"}
_GENERATED_NAME = re.compile(
    r".*(?:\.min\.\w+|\.bundle\.js|_pb2\.pyi?|\.pb\.\w+|[._]generated\.\w+)"
)
_GENERATED_HEAD = re.compile(
    r"@generated|do not edit|auto-?generated|automatically generated", re.I
)
_MINIFIED_LINE_LENGTH = 300

# Each .gitignore on the way down, with the length of its folder's relative path.
_Rules = tuple[tuple[int, GitIgnoreSpec], ...]


def source_files(root: Path) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each one's relative path, time and size. The shallowest come first. Links are left out."""
    # A loose file in the home folder must not make all of it a repository.
    descends = str(root) not in (root.anchor, os.path.expanduser("~"))  # noqa: PTH111
    folders = deque([("", _with_rules((), root / ".git/info/exclude", ""))])
    seen = 0
    while folders and seen < _MAX_ENTRIES:
        folder, rules = folders.popleft()
        rules = _with_rules(rules, root / folder / ".gitignore", folder)
        with suppress(OSError), os.scandir(root / folder) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                seen, path = seen + 1, folder + entry.name
                if entry.is_dir(follow_symlinks=False):
                    is_skipped = _NEVER_ENTERED.fullmatch(entry.name) or _is_ignored(
                        f"{path}/", rules
                    )
                    if descends and not is_skipped:
                        folders.append((f"{path}/", rules))
                elif entry.is_file(follow_symlinks=False) and is_source(entry.name):
                    status = entry.stat(follow_symlinks=False)
                    if status.st_size <= MAX_FILE_BYTES and not _is_ignored(path, rules):
                        yield path, (status.st_mtime_ns, status.st_size)


def is_source(name: str) -> bool:
    language_id = id_for_file(name)
    is_code = language_id not in _DATA and not language(language_id).is_prose
    return is_code and not _GENERATED_NAME.fullmatch(name)


def read_source(root: Path, path: str) -> str:
    """Empty for a file that is binary or generated, or that has become a link."""
    try:
        if (root / path).resolve() != root.resolve() / path:
            return ""
        text = with_lf(read_text(root / path, MAX_FILE_BYTES))
    except (UnreadableError, OSError, RuntimeError):
        return ""
    is_minified = len(text) > _MINIFIED_LINE_LENGTH * (text.count("\n") + 3)
    return "" if is_minified or _GENERATED_HEAD.search(text, 0, 400) else text


def _with_rules(rules: _Rules, file: Path, folder: str) -> _Rules:
    try:
        lines = with_lf(read_text(file, MAX_FILE_BYTES)).split("\n")
    except UnreadableError:
        return rules
    return (*rules, (len(folder), GitIgnoreSpec.from_lines(filter(_is_pattern, lines))))


def _is_pattern(line: str) -> bool:
    """Like git, drops a malformed line and keeps the rest."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _is_ignored(path: str, rules: _Rules) -> bool:
    verdicts = (spec.check_file(path[start:]).include for start, spec in reversed(rules))
    return next((verdict for verdict in verdicts if verdict is not None), False)
