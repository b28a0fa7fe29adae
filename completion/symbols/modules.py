"""Modules, parsed when a name first leads to them, and kept for as long as their files stay."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from completion.policy.git import Stamp, stamp_of
from completion.policy.installed import is_installed
from completion.symbols.definition import Definition, base, owner
from completion.symbols.dialects import dialect_of
from completion.text.grammars import parse_in_pieces, parser_for
from completion.text.languages import id_for_file
from completion.text.lines import with_lf
from completion.workspace.files import UnreadableError, read_text
from completion.workspace.walk import is_own_code, read_source
from completion.workspace.workspace import Snapshot

MAX_MODULE_BYTES = 2**21
# For one look-up. A package may re-export thousands of files.
_MOST_FILES, _MOST_BYTES = 300, 2**22
# A syntax tree takes 50 times its text, so a long file is parsed in parts.
_PART_LENGTH = 2**16
_NEXT_DEFINITION = re.compile(r"(?<=\n\n)(?=class |def |@)|(?<=\n\}\n)")
_SCRIPT = re.compile(r"<script\b[^>]*>(.*?)(?:</script>|\Z)", re.DOTALL)
_UNKNOWN = (base(),)


class Modules:
    """For one snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._loaded: dict[tuple[Path, ...], Definition] = {}
        self._bytes = 0
        self.own_file = snapshot.absolute(snapshot.cursor.path)
        self._read: set[Path] = set()

    def of(self, files: tuple[Path, ...]) -> Definition:
        if files not in self._loaded:
            found = [each for file in files for each in self._definitions(file)]
            self._loaded[files] = owner("", "module", "", found)
        return self._loaded[files]

    def _definitions(self, file: Path) -> tuple[Definition, ...]:
        snapshot, cursor = self._snapshot, self._snapshot.cursor
        if file == self.own_file:
            # Without the cursor's line, it parses better, and stays the same while that is typed.
            text = f"{cursor.far_head}\n{cursor.above}{cursor.after[len(cursor.line_after) :]}"
            return _in_text(text, cursor.language_id)
        self._read.add(file)
        path, stamp = snapshot.path_of(file), stamp_of(file)
        if path and path in snapshot.open_files:
            text = snapshot.read(path)
            is_usable = snapshot.version(path) is not None and len(text) <= MAX_MODULE_BYTES
            return _in_text(text, id_for_file(path)) if is_usable else _UNKNOWN
        if not stamp:
            return ()
        self._bytes += min(stamp[0], MAX_MODULE_BYTES)
        is_affordable = len(self._read) <= _MOST_FILES and self._bytes <= _MOST_BYTES
        if not is_affordable or not self.may_read(file):
            return _UNKNOWN
        return _in_project(snapshot.absolute(""), path, stamp) if path else _in_library(file, stamp)

    def may_read(self, file: Path) -> bool:
        """A link may lead to a library, but to nothing else outside the workspace."""
        snapshot = self._snapshot
        is_known = snapshot.path_of(file) or is_installed(Path(os.path.realpath(file)))
        return bool(is_known) and snapshot.may_read(file)

    def may_list(self, path: Path) -> bool:
        """A folder counts as a file in it would."""
        return self.may_read(path if stamp_of(path) else path / f"_{self.own_file.suffix}")


@lru_cache(maxsize=2 * _MOST_FILES)
def _in_project(root: Path, path: str, stamp: Stamp) -> tuple[Definition, ...]:
    text = read_source(root, path) if is_own_code(path) else ""
    return _parsed(text, id_for_file(path)) if text or not stamp[0] else _UNKNOWN


@lru_cache(maxsize=2 * _MOST_FILES)
def _in_library(file: Path, stamp: Stamp) -> tuple[Definition, ...]:
    with suppress(UnreadableError):
        return _parsed(with_lf(read_text(file, MAX_MODULE_BYTES)), id_for_file(file.name))
    return _UNKNOWN


def _parsed(text: str, language_id: str) -> tuple[Definition, ...]:
    if not (dialect := dialect_of(language_id)):
        return _UNKNOWN
    if not parser_for(language_id):
        text = "\n".join(_SCRIPT.findall(text))
    parser, start = parser_for(language_id) or parser_for(dialect.grammar), 0
    found: list[Definition] = []
    while parser and start < len(text):
        boundary = _NEXT_DEFINITION.search(text, start + _PART_LENGTH)
        end = boundary.start() if boundary else len(text)
        root = parse_in_pieces(parser, text[start:end].encode(errors="replace"))
        try:
            found += dialect.definitions(root)
        except RecursionError:
            found += _UNKNOWN
        # What the grammar could not read may define anything.
        found += _UNKNOWN * any(child.is_error for child in (root, *root.children))
        start = end
    return tuple(found)


_in_text = lru_cache(maxsize=8)(_parsed)
