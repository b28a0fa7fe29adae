"""Renames to carry out in real files, and whether one was finished."""

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from benchmarks.grammars import descendants, tree_of
from benchmarks.next_edit.commits import Case
from benchmarks.next_edit.scopes import Symbol, symbols

_USES = range(3, 21)
# Half add a word to the name, and half replace it.
_VARIABLES = ("current_{}", "raw_{}", "{}_value", "entry", "subject", "target_item")
_FUNCTIONS = ("do_{}", "try_{}", "{}_impl", "process", "prepare", "handle_item")
_PROSE = ("comment", "string_content", "string_fragment", "string_literal_content")


@dataclass(frozen=True)
class Rename:
    id: str
    path: str
    language: str
    text: str
    kind: str
    old: str
    new: str
    # Offsets in characters.
    definition: int
    uses: tuple[int, ...]

    @property
    def result(self) -> str:
        text = self.text
        for start in sorted((self.definition, *self.uses), reverse=True):
            text = text[:start] + self.new + text[start + len(self.old) :]
        return text

    def is_finished_in(self, text: str) -> bool:
        return self._code_of(text) == self._code_of(self.result)

    def _code_of(self, text: str) -> bytes:
        """Makes comments and strings the same, whichever name they have, in any spelling."""
        data, old, new = text.encode(), _squeezed(self.old.encode()), _squeezed(self.new.encode())
        pieces, done = [], 0
        for node in descendants(tree_of(text, self.language)):
            if node.type.endswith(_PROSE) and node.start_byte >= done:
                pieces += [data[done : node.start_byte], _squeezed(node.text).replace(new, old)]
                done = node.end_byte
        return b"".join([*pieces, data[done:]])


def renames(cases: Iterable[Case], seed: int = 1) -> Iterator[Rename]:
    """One in each file that has any. The kinds that a file has are equally likely."""
    for case in cases:
        rng = random.Random(f"{seed} {case.id}")
        found = [each for each in symbols(case.result, case.language) if len(each.uses) in _USES]
        if not found:
            continue
        kind = rng.choice(sorted({symbol.kind for symbol in found}))
        symbol = rng.choice([symbol for symbol in found if symbol.kind == kind])
        if names := _new_names(symbol, case):
            yield _rename(case, symbol, rng.choice(names))


def _rename(case: Case, symbol: Symbol, new: str) -> Rename:
    data = case.result.encode()
    definition, *uses = (len(data[:start].decode()) for start in (symbol.definition, *symbol.uses))
    file = case.path, case.language, case.result
    return Rename(
        f"{case.id}:{symbol.name}", *file, symbol.kind, symbol.name, new, definition, (*uses,)
    )


def _new_names(symbol: Symbol, case: Case) -> list[str]:
    stem = symbol.name.lstrip("_")
    forms = _FUNCTIONS if symbol.kind == "function" else _VARIABLES
    names = [form.format(stem) for form in forms]
    if case.language not in ("python", "rust"):
        names = [re.sub(r"_(.)", lambda found: found[1].upper(), name) for name in names]
    underscores = symbol.name.removesuffix(stem)
    return [underscores + name for name in names if name not in case.result]


def _squeezed(words: bytes) -> bytes:
    return re.sub(rb"[-_ ]", b"", words.lower())
