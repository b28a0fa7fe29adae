"""What kind of name is wanted at the cursor, going by the text alone."""

import re
from dataclasses import dataclass

from completion.symbols.chains import CHAIN, DOT, Chain, Import, flattened, steps_of
from completion.symbols.dialects import RUST, Dialect
from completion.text.cursor import CursorContext

_REACH = 1500
# These match the reversed text, so that they are tried at the cursor alone.
_ENDS_IN_CHAIN = re.compile(r"(?:[\w$\1\2?!]|(?:\.|::)\s*)+")
_STARTS_CHAIN = re.compile(rf"!?({CHAIN})")


@dataclass(frozen=True)
class Place:
    # The line up to the name, and what has been typed of that.
    lead: str
    stem: str
    # Whose member the name is, and whether it is being imported from there.
    receiver: Chain = ()
    is_import: bool = False
    # In a module's path: the whole parts before the name.
    module_lead: str | None = None
    # The functions whose arguments the cursor is in, the innermost first.
    callees: tuple[Chain, ...] = ()


def place_at(cursor: CursorContext, dialect: Dialect) -> Place:
    before = cursor.before[-_REACH:]
    stem = re.split(r"[^\w$]", before)[-1]
    lead = cursor.line_before[-_REACH:].removesuffix(stem)
    around = f"{before}\0{cursor.after[:_REACH]}"
    if found := re.search(dialect.importing_names, around, re.MULTILINE):
        module = tuple(found[1].split("::")) if dialect is RUST else (Import(found[1]),)
        return Place(lead, stem, module, is_import=True)
    if found := re.search(dialect.importing_module, around, re.MULTILINE):
        return Place(lead, stem, is_import=True, module_lead=found[1])
    code = flattened(before.removesuffix(stem))
    dot = re.search(rf"{DOT}\Z", code[-2:])
    receiver = _chain_ending(code[: -len(dot[0])].rstrip()) if dot else ()
    openers = [found.start() for found in re.finditer(r"\(|(?<=\w)\{", code)][-2:]
    callees = (_chain_ending(code[:opener]) for opener in reversed(openers))
    return Place(lead, stem, receiver, callees=tuple(filter(None, callees)))


def _chain_ending(code: str) -> Chain:
    end = _ENDS_IN_CHAIN.match(code[::-1])
    found = end and _STARTS_CHAIN.fullmatch(end[0][::-1].rstrip("!"))
    return steps_of(found[1]) if found else ()
