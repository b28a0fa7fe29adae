"""Imports a name that the change began to use, as another open file does."""

import re
import sys
from collections.abc import Iterator
from posixpath import dirname

from completion.next_edit import scopes
from completion.next_edit.proposal import CERTAIN, File, Proposal, Situation
from completion.text.names import IMPORT
from completion.workspace.history import Change

# A name that is used and not being defined, nor a member of another.
_USED = re.compile(r"(?<![\w.:])([^\W\d]\w+)(?=\.\w|\(|::|<)")


def propose(change: Change, situation: Situation) -> Iterator[Proposal]:
    file = situation.here
    if change.path != file.path or (start := change.line_in(file.lines)) is None:
        return
    for number, line in enumerate(change.new, start):
        for used in _USED.finditer(line):
            name = used[1]
            is_new = all(_USED.match(m.string, m.start()) for m in scopes.mentions(name, file.text))
            is_defined = re.search(rf"\b(?:def|class|fn|func|function) {name}\b", file.text)
            if not is_new or is_defined or IMPORT.match(line) or name in "".join(change.old):
                continue
            statement = _statement(name, line[used.end()], situation)
            if statement and not scopes.is_text(file, number, used.start()):
                place, new = _placed(statement, file)
                yield Proposal(file.path, place, (), new, CERTAIN, change)


def _statement(name: str, follower: str, situation: Situation) -> str:
    here = situation.here
    for file in situation.files.values():
        if file is not here and file.language is here.language:
            for statement in IMPORT.findall(file.text):
                is_relative = re.search(r"""from \.|["']\.|\b(?:super|self)::""", statement)
                may_move = not is_relative or dirname(file.path) == dirname(here.path)
                if may_move and (alone := _alone(name, statement)):
                    return alone
    is_module = follower == "." and name in sys.stdlib_module_names
    return f"import {name}" if is_module and here.language.lexer == "python" else ""


def _alone(name: str, statement: str) -> str:
    """The statement for that name and no other, or nothing if it does not import it."""
    flat = " ".join(statement.split())
    if listed := re.fullmatch(r"(from \S+ import )\(?(.*?)\)?()|(.*\{ ?)(.*?)( ?\}.*)", flat):
        lead, entries, rest = (group for group in listed.groups() if group is not None)
        own = (entry.strip() for entry in entries.split(",") if entry.split()[-1:] == [name])
        return next((lead + entry + rest for entry in own), "")
    if flat.startswith("import ("):
        return next((f"import {path}" for path in re.findall(rf'"(?:\S+/)?{name}"', flat)), "")
    binds = rf"""(?:import|as) {name}(?: from .*)?;?|[:/"]{name}[";]|import [\w.]+\.{name};"""
    return flat if re.search(rf"(?:{binds})$", flat) else ""


def _placed(statement: str, file: File) -> tuple[int, tuple[str, ...]]:
    """After the last import like it, or else after the file's heading."""
    imports = list(IMPORT.finditer(file.text))
    alike = [each for each in imports if each[0].split()[0] == statement.split()[0]]
    if last := next(reversed(alike or imports), None):
        line = file.text.count("\n", 0, last.end())
        if last[0].startswith("import ("):
            return line, (f"\t{statement.removeprefix('import ')}",)
        return line + 1, (statement,)
    heading = r'''(?:#.*\n|//.*\n|package .*\n|(?s:""".*?""")\n|\n)*'''
    found = re.match(heading, file.text)
    return (found[0].count("\n") if found else 0), (statement, "")
