"""Follows chains through imports, re-exports, types and base classes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from completion.symbols.chains import Chain, Import, Step
from completion.symbols.definition import Definition
from completion.symbols.dialects import GO, PYTHON, RUST, Dialect
from completion.symbols.locate.go import package_in
from completion.symbols.locate.project import Project
from completion.symbols.modules import Modules
from completion.symbols.parse.typescript import CALL, DEFAULT, WHOLE
from completion.workspace.workspace import Snapshot

_ITSELF = ("self", "Self", "this", "cls")
_DEEPEST = 40


@dataclass(frozen=True)
class Symbol:
    """A definition, with the way to it."""

    definition: Definition
    # Those of its module.
    files: tuple[Path, ...]
    parent: "Symbol | None" = None
    # For an inherited member: the class that it was asked of.
    receiver: "Symbol | None" = None
    # The lists and promises that hold it, the outermost last.
    holders: tuple[Step, ...] = ()
    is_instance: bool = False

    @property
    def is_wrapped(self) -> bool:
        return self.holders[-1:] == (Step.WRAPPED,)

    def child(self, definition: Definition, receiver: "Symbol | None" = None) -> "Symbol":
        return Symbol(definition, self.files, self, receiver)


@dataclass(frozen=True)
class Members:
    # As they are defined or imported, with the private ones.
    by_name: dict[str, Symbol]
    is_complete: bool


class Resolver:
    """For one snapshot."""

    def __init__(self, snapshot: Snapshot, dialect: Dialect) -> None:
        self.dialect = dialect
        self.modules = Modules(snapshot)
        file = self.modules.own_file
        self._project = Project(snapshot.absolute(""), file)
        self._located: dict[tuple[str, Path], tuple[Path, ...]] = {}
        self._members: dict[Definition, Members] = {}
        # What is being followed, since `from . import a` must not find itself.
        self._following: list[Definition] = []
        beside = package_in(file.parent) if dialect is GO else ()
        self.own_module = self._module((*dict.fromkeys((file, *beside)),))

    def is_own(self, symbol: Symbol) -> bool:
        """Whether it is in the cursor's module."""
        return self.modules.own_file in symbol.files

    def evaluate(self, chain: Chain, scope: Symbol) -> Symbol | None:
        match chain[:1]:
            case (Import() as module,):
                return self.follow(self._imported(module, scope), chain[1:])
            case (str(name),):
                return self.follow(self._named(name, scope), chain[1:])
        return None

    def follow(self, symbol: Symbol | None, steps: Chain) -> Symbol | None:
        for step in steps:
            symbol = self.value_of(symbol)
            symbol = symbol and self._step(symbol, step)
        return symbol

    def value_of(self, symbol: Symbol | None) -> Symbol | None:
        """The module, class or function behind a variable or an alias."""
        if symbol is None or symbol.definition.kind not in ("value", "alias"):
            return symbol
        value = self._given_by(symbol, whole=True)
        is_variable = symbol.definition.kind == "value"
        return value and replace(value, is_instance=value.is_instance or is_variable)

    def origin_of(self, symbol: Symbol | None) -> Symbol | None:
        """The definition behind an alias, which has the signature."""
        for _ in range(_DEEPEST):
            if symbol is None or symbol.definition.kind != "alias":
                return symbol
            symbol = self._given_by(symbol, whole=False)
        return None

    def members_of(self, symbol: Symbol) -> Members:
        definition = symbol.definition
        if definition not in self._members:
            # Bases may form a ring.
            self._members[definition] = Members({}, is_complete=False)
            by_name: dict[str, Symbol] = {}
            is_complete = definition.kind != "function"
            for each in reversed([*self._bases_of(symbol)]):
                inherited = self.members_of(each) if each else Members({}, is_complete=False)
                by_name |= inherited.by_name
                is_complete &= inherited.is_complete
            by_name |= {name: symbol.child(each) for name, each in definition.members.items()}
            for name in self._submodules(symbol).keys() - by_name.keys():
                by_name[name] = symbol.child(Definition(name, "alias", "", (Import(f".{name}"),)))
            self._members[definition] = Members(by_name, is_complete)
        return self._members[definition]

    def offered_by(self, owner: Symbol, *, with_private: bool) -> dict[str, Symbol]:
        """The members that its users are meant to call, its own before the inherited ones."""
        package = owner.files[0].parent.name if self._is_package(owner) else None

        def is_offered(name: str, definition: Definition) -> bool:
            # A Python package offers what it imports from its own modules.
            source = next(
                (step.module for step in definition.gives if isinstance(step, Import)), "?"
            )
            is_own = source.startswith(".") or package in source.split(".")
            is_public = definition.is_public or (bool(package) and is_own)
            return with_private or (is_public and not name.startswith("_") and name.isidentifier())

        members = self.members_of(owner).by_name
        names = dict.fromkeys([*owner.definition.members, *members])
        return {
            n: members[n] for n in names if n in members and is_offered(n, members[n].definition)
        }

    def modules_after(self, lead: str) -> dict[str, Path]:
        return self._modules_after(lead, self.modules.own_file)

    def _step(self, symbol: Symbol, step: str | Import | Step) -> Symbol | None:
        outermost = symbol.holders[-1] if symbol.holders else None
        match step, outermost:
            case Step.MANY | Step.WRAPPED, _:
                return replace(symbol, holders=(*symbol.holders, Step(step)))
            case (Step.ITEM | Step.ENTER, Step.MANY) | (Step.UNWRAP, Step.WRAPPED):
                return replace(symbol, holders=symbol.holders[:-1])
            case Step.UNWRAP, _:
                return symbol
            case str(name), None | Step.WRAPPED:
                return self._member(symbol, name, symbol)
            case Step.ENTER, None:
                return self._result(symbol, "__enter__", "__aenter__") or symbol
            case Step.CALL, None if symbol.definition.kind == "function":
                return self._given_by(symbol, whole=True)
            case Step.CALL, None if symbol.definition.kind == "module":
                return self._result(symbol, WHOLE)
            case Step.CALL, None:
                if symbol.is_instance and any(
                    self._member(symbol, n, symbol) for n in ("__call__", CALL)
                ):
                    return self._result(symbol, "__call__", CALL)
                return replace(symbol, is_instance=True)
        return None

    def _result(self, symbol: Symbol, *methods: str) -> Symbol | None:
        return next(
            filter(None, (self.follow(symbol, (name, Step.CALL)) for name in methods)), None
        )

    def _given_by(self, symbol: Symbol, *, whole: bool) -> Symbol | None:
        definition, scope = symbol.definition, symbol.parent
        if scope is None or definition in self._following or len(self._following) > _DEEPEST:
            return None
        if symbol.receiver and definition.gives[:1] in [(name,) for name in _ITSELF]:
            scope = symbol.receiver
        self._following.append(definition)
        try:
            given = self.evaluate(definition.gives, scope)
            return self.value_of(given) if whole else given
        finally:
            self._following.pop()

    def _named(self, name: str, scope: Symbol) -> Symbol | None:
        around: Symbol | None = scope
        while around:
            if around.definition.kind != "module":
                if name in _ITSELF:
                    return replace(around, holders=(), is_instance=True)
            elif found := self._member(around, name, None):
                return found
            around = around.parent
        return self._imported(Import(name), scope) if self.dialect is RUST else None

    def _member(self, symbol: Symbol, name: str, receiver: Symbol | None) -> Symbol | None:
        definition = symbol.definition
        own = definition.members.get(name)
        if own and own not in self._following:
            return symbol.child(own, receiver)
        # A module is not being followed, but what it inherits is. That ends a ring of bases.
        if definition not in self._following and len(self._following) <= _DEEPEST:
            for each in filter(None, self._bases_of(symbol)):
                self._following.append(definition)
                found = self._member(each, name, receiver)
                self._following.pop()
                if found:
                    return found
        if receiver and self._is_package(symbol):
            return self._imported(Import(f".{name}"), symbol)
        if name == DEFAULT and definition.kind == "module":
            return self._member(symbol, WHOLE, None) or symbol
        return None

    def _bases_of(self, symbol: Symbol) -> Iterator[Symbol | None]:
        """None for one that is unknown."""
        for chain in symbol.definition.bases:
            self._following.append(symbol.definition)
            is_module = symbol.definition.kind == "module"
            scope = symbol if is_module or not symbol.parent else symbol.parent
            found = self.value_of(self.evaluate(chain, scope))
            self._following.pop()
            yield None if found is None or found.holders else found

    def _imported(self, step: Import, scope: Symbol) -> Symbol | None:
        key = step.module, scope.files[0]
        if key not in self._located:
            self._located[key] = self.dialect.locator.files_of(*key, self._project)
        if not (files := self._located[key]):
            return None
        module = self._module(files)
        # A declaration file may wrap all in `declare module "name"`.
        declared = module.definition.members.get(f'"{step.module}"')
        return module.child(declared) if declared else module

    def _module(self, files: tuple[Path, ...]) -> Symbol:
        return Symbol(self.modules.of(files), files)

    def _is_package(self, symbol: Symbol) -> bool:
        return self.dialect is PYTHON and not symbol.parent and symbol.files[0].stem == "__init__"

    def _submodules(self, symbol: Symbol) -> dict[str, Path]:
        return self._modules_after(".", symbol.files[0]) if self._is_package(symbol) else {}

    def _modules_after(self, lead: str, importer: Path) -> dict[str, Path]:
        found = self.dialect.locator.modules_after(lead, importer, self._project)
        return {name: path for name, path in found.items() if self.modules.may_list(path)}
