"""The variables that the cursor can see. Their types come from annotations and constructors."""

import re
import sys
from functools import cached_property

from completion.symbols.chains import NAME, Chain, type_chain
from completion.symbols.dialects import VARIABLE, dialect_of
from completion.symbols.place import place_at
from completion.symbols.resolver import Members, Resolver, Symbol
from completion.text.lines import depth
from completion.workspace.workspace import Snapshot

_LONGEST_FUNCTION, _NEAR, _MOST_NEARBY = 12_000, 1_200, 16
_CLASS = re.compile(r"\s*(?:\w+ )*?class (\w+)|\s*impl\b(?:<.*?>)? (?:.* for )?([\w:]+)|\s*mod \w")
_CONTINUES = re.compile(r"\s*(?:[)\]>{]|where\b|#|//|$)")
_PROSE = re.compile(r'(?s)""".*?"""|/\*.*?\*/|(?:#|//) [^\n]*')
_ROOT = re.compile(rf"(?<![\w.$'\"])(?:(?:self|this)\.)?{NAME}")


class Scope:
    def __init__(self, snapshot: Snapshot, resolver: Resolver) -> None:
        self.resolver = resolver
        self.place = place_at(snapshot.cursor, resolver.dialect)
        self._cursor = cursor = snapshot.cursor
        self._class, above = _function_around(cursor.before)
        above = _PROSE.sub("", above[-_LONGEST_FUNCTION:])
        # An assignment on the cursor's line has not happened yet, but a comprehension's has.
        line = re.sub(r"^[^(]*? :?= ", "", cursor.line_before[-_NEAR:] + cursor.line_after[:_NEAR])
        self._code = above + line

    @classmethod
    def at(cls, snapshot: Snapshot) -> "Scope | None":
        dialect = dialect_of(snapshot.cursor.language_id)
        has_files = snapshot.workspace.root and snapshot.options.cross_file
        return cls(snapshot, Resolver(snapshot, dialect)) if dialect and has_files else None

    def evaluate(self, chain: Chain, end: int = sys.maxsize) -> Symbol | None:
        """With the declarations before the line `end`."""
        resolver = self.resolver
        if not chain or not isinstance(name := chain[0], str):
            return resolver.evaluate(chain, resolver.own_module)
        if name in ("self", "this", "Self", "cls") and self._class:
            return resolver.evaluate((*type_chain(self._class), *chain[1:]), resolver.own_module)
        if declared := self._declaration(name, end):
            value, line = declared
            return resolver.follow(self.evaluate(value, line), chain[1:])
        return resolver.evaluate(chain, resolver.own_module)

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
            name
            for name in names
            if "." in name or name in known or self._declaration(name, sys.maxsize)
        )
        return [name for name, _ in zip(variables, range(_MOST_NEARBY), strict=False)]

    def _declaration(self, name: str, end: int) -> tuple[Chain, int] | None:
        """The last one before the line `end`, and its own line."""
        code, mentions = re.subn(rf"(?<![\w.$]){re.escape(name)}\b(?![.(])", VARIABLE, self._code)
        declarations = self.resolver.dialect.declarations if mentions else ()
        # Of two on one line, the later pattern is the surer.
        found = [
            (code.count("\n", 0, match.end()), rank, match.start(), match, declaration)
            for rank, declaration in enumerate(declarations)
            for match in declaration.pattern.finditer(code)
        ]
        last = max((row for row in found if row[0] < end), key=lambda row: row[:3], default=None)
        if last is None:
            return None
        line, _, _, match, (_, read, steps) = last
        chain = read((match.groupdict().get("it") or "").replace(VARIABLE, name))
        return chain and chain + tuple(name if step == VARIABLE else step for step in steps), line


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
