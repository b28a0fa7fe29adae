"""Whether a change renames something where it is defined, and what can see that name."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from completion.next_edit import scopes
from completion.next_edit.proposal import File, Situation
from completion.next_edit.replacements import Replacement, diff_of
from completion.text.names import defined_in
from completion.workspace.history import Change

Kind = Literal["global", "member", "parameter", "local"]

_HEADER = re.compile(
    r"""\b(?:def|fn|func|function|lambda|constructor|fun|sub)\b
      | \)[ ]*(?::.*)?=> | =[ ](?:async[ ])?\($
      | ^\s*(?!(?:if|for|while|switch|return|match|else)\b)[\w<>*&\[\] ]+\(.*\{$""",
    re.VERBOSE,
)
_DECLARES = re.compile(r"\b(?:let|mut|const|var|val|local|auto|for|as) +[(\[]?(?:\w+, *)*\Z")
_ASSIGNED = re.compile(r"(?:, *\w+)*(?:: [^=]+)? *:?=(?![=>])")
_TYPE_FIRST = ("c", "cpp", "java", "csharp", "dart")
_TYPE = re.compile(r"(?<![\w:<])(?!return |case |new |goto )(?:\w[\w:<>\[\]]* +)+[*&]*\Z")
_MEMBER = re.compile(r"(?:(?<!\.)\.|->|::|^\s+\.)\s*\Z")


class Rename(NamedTuple):
    old: str
    new: str
    kind: Kind
    file: File
    # The lines that see it. For a member, those of its class.
    scope: range
    # Whether the name is all that changed. Otherwise the line may now define something else.
    is_plain: bool


def renames_in(change: Change, situation: Situation) -> Iterator[Rename]:
    diff, file = diff_of(change), situation.files[change.path]
    is_plain = all(each.is_of_a_name for each in diff.replacements) and not diff.added
    for each in diff.replacements:
        number = _line_of(each, change, file) if each.is_of_a_name else None
        if number is not None and (found := _scope(each, file, number)):
            yield Rename(each.old[0], each.new[0], found[0], file, found[1], is_plain)


def is_use(mention: re.Match[str], kind: Kind, file: File) -> bool:
    lead, rest = mention.string[: mention.start()], mention.string[mention.end() :]
    is_member = bool(_MEMBER.search(lead))
    if kind == "member":
        return is_member or bool(re.match(r"[:=]", rest))
    # A keyword argument, or a key.
    follower = r"=(?!=)" if file.language.lexer == "python" else r"\??:(?![:=])"
    return not (is_member or (re.match(follower, rest) and re.search(r"(?:^|[{(,])\s*\Z", lead)))


def _line_of(replacement: Replacement, change: Change, file: File) -> int | None:
    """The line may have changed since, by the rename's own next step."""
    start = replacement.after.line[: replacement.after.gap_start(replacement.new_span.stop)]
    near = range(max(change.line - 20, 0), min(change.line + 40, len(file.lines)))
    numbers = (n for n in near if file.lines[n].startswith(start))
    return min(numbers, key=lambda n: abs(n - change.line), default=None)


def _scope(replacement: Replacement, file: File, number: int) -> tuple[Kind, range] | None:
    """None unless the line defines the name."""
    old, line = replacement.old[0], replacement.before.line
    start, end = replacement.before.spans[replacement.start]
    lead, rest = line[:start], line[end:]
    if scopes.is_text(file, number, replacement.after.gap_end(replacement.new_span.start)):
        return None
    if file.language.lexer in _TYPE_FIRST and re.match(r" *[,)=;\[]", rest):
        lead = _TYPE.sub("var ", lead)
    whole, header = range(len(file.lines)), scopes.header_of(file, number)
    if _MEMBER.search(lead):
        is_set = re.search(r"\b(?:self|this)\.\Z", lead) and _ASSIGNED.match(rest)
        owner = scopes.header_of(file, scopes.function_of(file, number) or 0)
        return ("member", _block(file, owner)) if is_set else None
    is_named = old in defined_in(line) and not any(scopes.mentions(old, lead))
    if is_named and header is None:
        return ("member" if lead.startswith("func (") else "global"), whole
    if (function := _function_taking(lead, rest, file, number)) is not None:
        return "parameter", _block(file, function)
    if header is not None and re.search(r"\b(?:class|struct|interface|impl)\b", file.lines[header]):
        return (
            ("member", _block(file, header))
            if is_named or lead.strip() in ("", "pub", "var")
            else None
        )
    scope = _local_scope(old, lead, rest, file, number)
    return ("local", scope) if scope is not None else None


def _block(file: File, header: int | None) -> range:
    return range(header or 0, scopes.block_end(file, header))


def _function_taking(lead: str, rest: str, file: File, number: int) -> int | None:
    """The header's first line, if a parameter stands between `lead` and `rest`."""
    if not re.search(r"(?:^|[(,])\s*(?:[*&.]+|mut |var )?\Z", lead) or rest.startswith(("(", ".")):
        return None
    if _HEADER.search(file.lines[number]) and lead.count("(") > lead.count(")"):
        return number
    header = scopes.header_of(file, number)
    above = "" if header is None else file.lines[header]
    is_wrapped = above.count("(") > above.count(")") and not above.endswith("{")
    return header if is_wrapped and _HEADER.search(above) else None


def _local_scope(name: str, lead: str, rest: str, file: File, number: int) -> range | None:
    assigned = re.fullmatch(r"\s*(?:if |for )?(?:\w+, *)*", lead) and _ASSIGNED.match(rest)
    is_declared = _DECLARES.search(lead) or (assigned and assigned[0].endswith(":="))
    if not (is_declared or assigned or re.match(r"\s*(?:def|fn|function) \Z", lead)):
        return None
    if is_declared and file.language.lexer != "python":
        is_in_header = lead.lstrip().startswith(("for ", "if ", "while "))
        header = number if is_in_header else scopes.header_of(file, number)
    else:
        header = scopes.function_of(file, number)
        earlier = "\n".join(file.lines[header or 0 : number])
        uses = (each for each in scopes.mentions(name, earlier) if is_use(each, "local", file))
        if rest.endswith(",") or (not is_declared and any(_is_code(m, file, header) for m in uses)):
            return None
    # In `let a = a + 1`, the second is another variable.
    is_alone = ";" not in rest.rstrip(";") and not rest.endswith("{")
    return range(number + is_alone, scopes.block_end(file, header))


def _is_code(mention: re.Match[str], file: File, first_line: int | None) -> bool:
    *above, lead = mention.string[: mention.start()].split("\n")
    return not scopes.is_text(file, (first_line or 0) + len(above), len(lead))
