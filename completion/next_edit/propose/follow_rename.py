"""Follows a name that was changed where it is defined to its uses."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from completion.next_edit import scopes
from completion.next_edit.proposal import CERTAIN, File, Proposal, Situation
from completion.next_edit.replacements import Replacement, diff_of, spliced
from completion.text.names import IMPORT, defined_in, names_in
from completion.workspace.history import Change

Kind = Literal["global", "member", "parameter", "local"]

_MOST_LINES = 24
_HEADER = re.compile(
    r"""\b(?:def|fn|func|function|lambda|constructor|fun|sub)\b
      | \)[ ]*(?::.*)?=>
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
    scope: range
    # Whether the name is all that changed. Otherwise the line may now define something else.
    is_plain: bool


def propose(change: Change, situation: Situation) -> Iterator[Proposal]:
    for rename in renames_in(change, situation):
        old, new, kind, file, scope, is_plain = rename
        later = situation.changes[: situation.changes.index(change)]
        if any(old in names_in(line) for each in later for line in diff_of(each).added):
            continue  # The user has given the old name a new meaning.
        places = (
            (other, number)
            for other, number in situation.places_of(old)
            if (number in scope if other is file else kind in ("global", "member"))
        )
        for other, number in islice(places, _MOST_LINES):
            line, remoteness = other.lines[number], situation.remoteness(other, number)
            found = list(scopes.mentions(old, line))
            in_text = [each for each in found if scopes.is_text(other, number, each.start())]
            uses = [each for each in found if each not in in_text and _is_use(each, kind, other)]
            if not uses:
                # A name that is also a word may just be that word.
                is_word = old.isalpha() and old.islower()
                uses, odds = in_text, (-1 if is_word else 1) - remoteness / 4
            elif is_plain and kind != "member" and (other is file or _imports(other, old, new)):
                odds = CERTAIN + 1 - remoteness / 20
            else:
                odds = 1.5 - remoteness / 2
            renamed = spliced(line, [(*use.span(), new) for use in uses])
            yield Proposal(other.path, number, (line,), (renamed,), odds, change)


def renames_in(change: Change, situation: Situation) -> Iterator[Rename]:
    diff, file = diff_of(change), situation.files[change.path]
    is_plain = all(each.is_of_a_name for each in diff.replacements) and not diff.added
    for each in diff.replacements:
        number = _line_of(each, change, file) if each.is_of_a_name else None
        if number is not None and (found := _scope(each, file, number)):
            yield Rename(each.old[0], each.new[0], found[0], file, found[1], is_plain)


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
        return ("member", whole) if is_set else None
    is_named = old in defined_in(line) and not any(scopes.mentions(old, lead))
    if is_named and header is None:
        return ("member" if lead.startswith("func (") else "global"), whole
    if (function := _function_taking(lead, rest, file, number)) is not None:
        return "parameter", range(number, scopes.block_end(file, function))
    if header is not None and re.search(r"\b(?:class|struct|interface|impl)\b", file.lines[header]):
        return ("member", whole) if is_named or lead.strip() in ("", "pub", "var") else None
    scope = _local_scope(old, lead, rest, file, number)
    return ("local", scope) if scope is not None else None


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
        uses = (each for each in scopes.mentions(name, earlier) if _is_use(each, "local", file))
        if rest.endswith(",") or (not is_declared and any(_is_code(m, file, header) for m in uses)):
            return None
    # In `let a = a + 1`, the second is another variable.
    is_alone = ";" not in rest.rstrip(";") and not rest.endswith("{")
    return range(number + is_alone, scopes.block_end(file, header))


def _is_code(mention: re.Match[str], file: File, first_line: int | None) -> bool:
    *above, lead = mention.string[: mention.start()].split("\n")
    return not scopes.is_text(file, (first_line or 0) + len(above), len(lead))


def _is_use(mention: re.Match[str], kind: Kind, file: File) -> bool:
    lead, rest = mention.string[: mention.start()], mention.string[mention.end() :]
    is_member = bool(_MEMBER.search(lead))
    if kind == "member":
        return is_member or bool(re.match(r"[:=]", rest))
    # A keyword argument, or a key.
    follower = r"=(?!=)" if file.language.lexer == "python" else r"\??:(?![:=])"
    return not (is_member or (re.match(follower, rest) and re.search(r"(?:^|[{(,])\s*\Z", lead)))


def _imports(file: File, *names: str) -> bool:
    imports = "\n".join(IMPORT.findall(file.text))
    return any(any(scopes.mentions(name, imports)) for name in names)
