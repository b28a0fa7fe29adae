"""A file as the things it offers: signatures, fields and constants, without their bodies."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from completion.text.lines import depth
from completion.text.names import DEFINITION, NAME, names_in, parts_of

_PROSE = re.compile(r'(?s)""".*?"""|/\*.*?\*/|(?<!\S)(?://|#(?![a-z]))[^\n]*')
_CONTAINER = re.compile(
    r"\b(?:class|struct|enum|union|interface|trait|impl|module|namespace)\b[^(=]*(?:\(.*\))?[^;]*$|\btype\b.*\{$"
)
_OWN_FIELD = re.compile(r"\s*(?:self|this)\.(\w+)(?::[^=]+)? = ")
_MODIFIERS = re.compile(r"\s*(?:(?:get|set|pub|override|protected|abstract|final|virtual) )*")
_LONGEST_SIGNATURE_LINES, _LONGEST_ENTRY = 10, 200


@dataclass(frozen=True)
class Entry:
    name: str
    text: str
    line: int
    # The class or struct that it is a member of.
    owner: "Entry | None"

    @cached_property
    def names(self) -> set[str]:
        return names_in(self.text)

    @cached_property
    def parts(self) -> frozenset[str]:
        return parts_of(self.name)


@lru_cache(maxsize=48)
def outline(text: str, language_id: str) -> list[Entry]:
    lines = _PROSE.sub(lambda prose: "\n" * prose.group().count("\n"), text).split("\n")
    entries: list[Entry] = []
    owner, member_depth, end = None, 0, 0
    for number, line in enumerate(lines):
        if number < end or not NAME.search(line):
            continue
        if not line[0].isspace():
            owner, member_depth = None, 0
            if not (DEFINITION.match(line) or _CONTAINER.search(line)) or line[0] == "}":
                continue
        elif owner is None or line.lstrip().startswith(("@", "private ", "#")):
            continue
        elif depth(line) != (member_depth := member_depth or depth(line)):
            if field := _OWN_FIELD.match(line):
                entries.append(Entry(field[1], line.rstrip()[:_LONGEST_ENTRY], number, owner))
            continue
        end, signature = _signature(lines, number)
        entries.append(Entry(_name_of(signature, lines, number), signature, number, owner))
        if owner is None and _CONTAINER.search(signature):
            owner = entries[-1]
    return entries


def _signature(lines: list[str], start: int) -> tuple[int, str]:
    """On one line, however it was wrapped. Also gives the line after it."""
    text, end = lines[start].rstrip(), start + 1
    last = min(start + _LONGEST_SIGNATURE_LINES, len(lines))
    while end < last and (
        text.count("(") > text.count(")")
        or text.endswith("<")
        or (text.endswith(",") and text.count("<") > text.count(">"))
    ):
        more = lines[end].strip()
        is_edge = text.endswith(("(", "<")) or more.startswith((")", ">"))
        text, end = (text.rstrip(",") + more if is_edge else f"{text} {more}"), end + 1
    return end, text[:_LONGEST_ENTRY]


def _name_of(signature: str, lines: list[str], start: int) -> str:
    if signature.startswith("typedef") and signature.endswith("{"):
        closing = (line for line in lines[start : start + 80] if line.startswith("}"))
        signature = next(closing, signature)
    if definition := DEFINITION.match(signature) or DEFINITION.match(signature.lstrip()):
        return definition[definition.lastindex or 0]
    # A member. Its name comes last before its parameters, type or value.
    names = re.findall(r"\w+", re.split(r"[(:=;<\[]", _MODIFIERS.sub("", signature, 1))[0])
    return str(names[-1]) if names else ""
