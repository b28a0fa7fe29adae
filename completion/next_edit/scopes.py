"""Which lines can see a name, going by indentation, and which of its mentions are code."""

import re
from collections.abc import Iterator

from completion.next_edit.proposal import File
from completion.text.above import split_line
from completion.text.lines import depth
from completion.text.names import defined_in
from completion.text.scanning import scan

# These lines carry a header on, or stand inside a block without being indented.
_CONTINUES = re.compile(r"\s*(?:[)\]>{]|where\b|#|//|$)|\w+:$")
_CONTROL = re.compile(
    r"\s*(?:\} *)?(?:if|elif|els?if|else|unless|for|while|with|try|except|finally|begin|rescue"
    r"|match|case|when|async (?:for|with))\b"
)


def header_of(file: File, number: int) -> int | None:
    """The nearest line above that is less deep."""
    level = depth(file.lines[number])
    above = (n for n in range(number - 1, -1, -1) if depth(file.lines[n]) < level)
    return next((n for n in above if not _CONTINUES.match(file.lines[n])), None) if level else None


def block_end(file: File, header: int | None) -> int:
    if header is None:
        return len(file.lines)
    level = depth(file.lines[header])
    below = (n for n in range(header + 1, len(file.lines)) if depth(file.lines[n]) <= level)
    ends = (n for n in below if not _CONTINUES.match(file.lines[n]) and not is_text(file, n, 0))
    end = next(ends, len(file.lines))
    return block_end(file, end) if _goes_on(file, end, level) else end


def function_of(file: File, number: int) -> int | None:
    """The nearest header above that is no branch or loop."""
    header = header_of(file, number)
    while header is not None and _CONTROL.match(file.lines[header]):
        header = header_of(file, header)
    return header


def called_as(file: File, number: int) -> set[str]:
    """The name of the function that the line defines. A constructor goes by its class's."""
    line, owner = file.lines[number], header_of(file, number)
    is_constructor = re.search(r"\b(?:__init__|constructor)\(", line)
    return defined_in(file.lines[owner] if is_constructor and owner is not None else line)


def mentions(name: str, line: str) -> Iterator[re.Match[str]]:
    return re.finditer(rf"(?<![\w$]){re.escape(name)}(?![\w$])", line)


def is_text(file: File, number: int, column: int) -> bool:
    """Whether that place is in a string or a comment."""
    before = "\n".join([*file.lines[:number], file.lines[number][:column]])
    above, lead = split_line(before, file.language)
    return scan("x", file.language, above, lead).within is not None


def _goes_on(file: File, number: int, level: int) -> bool:
    line = "".join(file.lines[number : number + 1])
    return depth(line) == level and bool(re.match(r"\s*\} *(?:else\b|[,)].*\{$)", line))
