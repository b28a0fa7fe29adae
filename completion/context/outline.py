"""A file as the things it offers: signatures, fields and constants, without their bodies."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from completion.context.tagging import Tag, tags_in
from completion.text.languages import language
from completion.text.lines import depth
from completion.text.names import names_in, parts_of

_OWNERS = ("class", "interface", "module", "type")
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
    lines, comment = text.split("\n"), language(language_id).line_comment
    entries: dict[int, Entry] = {}
    # The definitions around this one. Indentation counts too, so a flat namespace owns nothing.
    around: list[tuple[Tag, int]] = []
    for tag in tags_in(text, language_id):
        line = lines[tag.line]
        if tag.line in entries:
            continue
        while around and (around[-1][0].last_line < tag.line or around[-1][1] >= depth(line)):
            around.pop()
        # `self.x = ` belongs to the class around its method.
        outer = around[:-1] if tag.kind == "attribute" else around
        owner = entries.get(outer[-1][0].line) if outer and outer[-1][0].kind in _OWNERS else None
        is_global = not around and (tag.kind == "constant" or not depth(line))
        if is_global or (owner and not line.lstrip().startswith("private ")):
            wrapped = lines[tag.line : tag.line + _LONGEST_SIGNATURE_LINES]
            entries[tag.line] = Entry(tag.name, _signature(wrapped, comment), tag.line, owner)
        around.append((tag, depth(line)))
    return list(entries.values())


def _signature(lines: list[str], comment: str | None) -> str:
    """On one line, however it was wrapped."""
    code = (re.sub(r"\s/\*.*?\*/", "", line.split(f" {comment} ")[0]).rstrip() for line in lines)
    text = next(code)
    while (
        text.count("(") > text.count(")")
        or text.endswith("<")
        or (text.endswith(",") and text.count("<") > text.count(">"))
    ) and (line := next(code, None)) is not None:
        more = line.strip()
        is_edge = text.endswith(("(", "<")) or more.startswith((")", ">"))
        text = text.rstrip(",") + more if is_edge else f"{text} {more}".rstrip()
    return text[:_LONGEST_ENTRY]
