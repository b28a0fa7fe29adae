"""Follows a name that was changed where it is defined to its uses."""

import re
from collections.abc import Iterator
from itertools import islice

from completion.next_edit import scopes
from completion.next_edit.proposal import CERTAIN, File, Proposal, Situation
from completion.next_edit.renames import Rename, is_use, renames_in
from completion.next_edit.replacements import diff_of, spliced
from completion.next_edit.spellings import parts_in
from completion.text.names import IMPORT, names_in
from completion.workspace.history import Change

_MOST_LINES = 24
# The start of an object's or a struct's literal, up to one of its entries.
_LITERAL = re.compile(r"(?:[=(,:]|\breturn|\b[A-Z]\w*) ?\{\s(?:[^(){}\[\]]*,)?\s*\Z")


def propose(change: Change, situation: Situation) -> Iterator[Proposal]:
    later = situation.changes[: situation.changes.index(change)]
    written = names_in("\n".join(line for each in later for line in diff_of(each).added))
    for rename in renames_in(change, situation):
        if rename.old in written:
            continue  # The user has given the old name a new meaning.
        places = (place for place in situation.places_of(rename.old) if _sees(rename, *place))
        for file, number in islice(places, _MOST_LINES):
            line = file.lines[number]
            mentions, odds = _mentions(rename, file, number, situation.remoteness(file, number))
            edits = [(*each.span(), _in_place_of(each, rename, file, number)) for each in mentions]
            yield Proposal(file.path, number, (line,), (spliced(line, edits),), odds, change)


def _sees(rename: Rename, file: File, number: int) -> bool:
    is_in_scope = number in rename.scope if file is rename.file else rename.kind == "global"
    return is_in_scope or rename.kind == "member" or bool(_keywords(rename, file, number))


def _mentions(
    rename: Rename, file: File, number: int, remoteness: float
) -> tuple[list[re.Match[str]], float]:
    """The line's uses, or else its mentions in strings and comments, with their odds."""
    found = list(scopes.mentions(rename.old, file.lines[number]))
    in_text = [each for each in found if scopes.is_text(file, number, each.start())]
    uses = _keywords(rename, file, number)
    if rename.kind != "parameter" or (file is rename.file and number in rename.scope):
        uses += [each for each in found if each not in in_text and is_use(each, rename.kind, file)]
    # A name of one word may well mean something else.
    is_distinct = len(parts_in(rename.old)) > 1 or rename.old.startswith("_")
    if not uses:
        return in_text, (1 if is_distinct else -1) - remoteness / 4
    if rename.kind == "member":
        is_own = all(re.search(r"\b(?:self|this)\.\Z", use.string[: use.start()]) for use in uses)
        is_clear = file is rename.file and (is_distinct or (is_own and number in rename.scope))
    else:
        is_clear = file is rename.file or rename.kind == "parameter" or _imports(file, rename)
    return (
        uses,
        CERTAIN + 1 - remoteness / 20 if is_clear and rename.is_plain else 1.5 - remoteness / 2,
    )


def _keywords(rename: Rename, file: File, number: int) -> list[re.Match[str]]:
    """Where a call of a Python function names the parameter."""
    line = file.lines[number]
    found = list(re.finditer(rf"(?<![\w.]){rename.old}(?==(?!=))", line))
    if not found or rename.kind != "parameter" or file.language.lexer != "python":
        return []
    names = scopes.called_as(rename.file, rename.scope.start)
    header = scopes.header_of(file, number)
    above = "" if header is None or file.lines[header][-1] != "(" else file.lines[header]
    call = re.compile(rf"(?<!def )\b(?:{'|'.join(names)})\((?:[^()]|\([^()]*\))*\Z")
    return [each for each in found if names and call.search(above + line[: each.start()])]


def _in_place_of(use: re.Match[str], rename: Rename, file: File, number: int) -> str:
    """In `{ name }`, the name is also the key, which has to stay."""
    if rename.kind == "member" or file.language.lexer not in ("javascript", "typescript", "rust"):
        return rename.new
    lead, header = use.string[: use.start()], scopes.header_of(file, number)
    lead = lead if lead.strip() or header is None else file.lines[header] + lead
    is_entry = _LITERAL.search(lead) and re.match(r" *(?:[,}]|$)", use.string[use.end() :])
    is_code = not re.match(r"\s*(?:(?:pub )?fn|if|else|match|for|while|use)\b|.*(?:=>|->) ", lead)
    return f"{rename.old}: {rename.new}" if is_entry and is_code else rename.new


def _imports(file: File, rename: Rename) -> bool:
    return bool(
        {rename.old, rename.new} & set(re.findall(r"\w+", " ".join(IMPORT.findall(file.text))))
    )
