"""The variables that the cursor can see. Their types come from annotations and constructors."""

import re
import sys
from functools import cached_property
from itertools import islice

from completion.symbols.chains import NAME, Chain, type_chain
from completion.symbols.dialects import VARIABLE, Dialect, dialect_of
from completion.symbols.place import place_at
from completion.symbols.resolver import Members, Resolver, Symbol
from completion.text.lines import depth
from completion.workspace.workspace import Snapshot

_LONGEST_FUNCTION, _NEAR, _MOST_NEARBY = 12_000, 1_200, 16
_MOST_ASSIGNMENTS = 40
_CLASS = re.compile(r"\s*(?:\w+ )*?class (\w+)|\s*impl\b(?:<.*?>)? (?:.* for )?([\w:]+)|\s*mod \w")
_CONTINUES = re.compile(r"\s*(?:[)\]>{]|where\b|#|//|$)")
# No person wrote it, and the patterns would take long over it.
_LONG_LINE = re.compile(r"^.{400,}", re.MULTILINE)
_PROSE = re.compile(r'(?s)""".*?"""|/\*[\s*].*?(?:\*/|\Z)|(?:#|//) [^\n]*')
_ROOT = re.compile(rf"(?<![\w.$'\"])(?:(?:self|this)\.)?{NAME}")


class Scope:
    def __init__(self, snapshot: Snapshot, resolver: Resolver) -> None:
        self.resolver = resolver
        self.place = place_at(snapshot.cursor, resolver.dialect)
        self._cursor = cursor = snapshot.cursor
        self._class, above = _function_around(cursor.before)
        above = _PROSE.sub("", _LONG_LINE.sub("", above[-_LONGEST_FUNCTION:]))
        # An assignment on the cursor's line has not happened yet, but a comprehension's has.
        line = re.sub(r"^[^(]*? :?= ", "", cursor.line_before[-300:] + cursor.line_after[:300])
        self._code = above + line
        self._declared: dict[str, list[tuple[int, Chain]]] = {}

    @classmethod
    def at(cls, snapshot: Snapshot) -> "Scope | None":
        dialect = dialect_of(snapshot.cursor.language_id)
        has_files = snapshot.workspace.root and snapshot.options.cross_file
        return cls(snapshot, Resolver(snapshot, dialect)) if dialect and has_files else None

    def evaluate(self, chain: Chain) -> Symbol | None:
        """A variable stands for the value that it was last given, and so on upwards."""
        resolver, end = self.resolver, sys.maxsize
        for _ in range(_MOST_ASSIGNMENTS):
            name = chain[0] if chain else None
            if name in ("self", "this", "Self", "cls") and self._class:
                chain = *type_chain(self._class), *chain[1:]
            elif isinstance(name, str) and (
                earlier := [each for each in self._declarations(name) if each[0] < end]
            ):
                end, value = earlier[-1]
                chain = value and value + chain[1:]
                continue
            return resolver.evaluate(chain, resolver.own_module)
        return None

    def members_of(self, chain: Chain) -> tuple[Symbol, Members] | None:
        symbol = self.resolver.value_of(self.evaluate(chain))
        if symbol is None or (symbol.holders and not symbol.is_wrapped):
            return None
        members = self.resolver.members_of(symbol)
        spelled = ".".join(step for step in chain if isinstance(step, str)) or VARIABLE
        is_narrowed = self.resolver.dialect.narrowing.search(self._code.replace(spelled, VARIABLE))
        is_complete = members.is_complete and not symbol.holders and not is_narrowed
        return symbol, Members(members.by_name, is_complete)

    @cached_property
    def nearby(self) -> list[str]:
        """The variables and fields that were last mentioned, the nearest first."""
        near = self._cursor.before[-_NEAR:].removesuffix(self.place.stem)
        known = self.resolver.own_module.definition.members
        names = dict.fromkeys(reversed(_ROOT.findall(near)))
        variables = (
            name for name in names if "." in name or name in known or self._declarations(name)
        )
        return [*islice(variables, _MOST_NEARBY)]

    def _declarations(self, name: str) -> list[tuple[int, Chain]]:
        if name not in self._declared:
            self._declared[name] = _declarations_in(self._code, name, self.resolver.dialect)
        return self._declared[name]


def _declarations_in(code: str, name: str, dialect: Dialect) -> list[tuple[int, Chain]]:
    """Each one's line and value, in order. Of two on one line, the later pattern is the surer."""
    code, mentions = re.subn(rf"(?<![\w.$]){re.escape(name)}\b(?![.(])", VARIABLE, code)
    by_line: dict[int, Chain] = {}
    for pattern, read, steps in dialect.declarations if mentions else ():
        named = tuple(name if step == VARIABLE else step for step in steps)
        for found in [*pattern.finditer(code)][-_MOST_ASSIGNMENTS:]:
            chain = read((found.groupdict().get("it") or "").replace(VARIABLE, name))
            by_line[code.count("\n", 0, found.end())] = chain and chain + named
    return sorted(by_line.items(), key=lambda row: row[0])


def _function_around(before: str) -> tuple[str, str]:
    """The name of the class around the end of `before`, and its outermost function's lines."""
    *above, line = before.split("\n")
    level, start = depth(line), len(above)
    for number in reversed(range(len(above))):
        if not level:
            break
        if depth(above[number]) < level and not _CONTINUES.match(above[number]):
            level = depth(above[number])
            if found := _CLASS.match(above[number]):
                return found[found.lastindex or 0], "".join(f"{each}\n" for each in above[start:])
            start = number
    return "", "".join(f"{each}\n" for each in above[start:])
