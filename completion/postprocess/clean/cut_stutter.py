import re

from completion.text.cursor import CursorContext
from completion.types import Suggestion

_LONGEST_UNIT = 60
_SHORTEST_STUTTER = 60
_FEWEST_ROUNDS = 6
# A run without letters may be a ruler or data, up to the width of a wide line.
_WIDEST_RULER = 120
_SEPARATORS = " ,+-*/|&._"


def cut_stutter(suggestion: Suggestion, cursor: CursorContext) -> Suggestion:
    """Cuts a loop within the last line back to its first round.

    A list that repeats on purpose ends with its closer; a loop runs to the end of the text.
    """
    text = suggestion.text
    line = text.rpartition("\n")[2]
    if len(line) < _SHORTEST_STUTTER:
        return suggestion
    for period in range(1, min(_LONGEST_UNIT, len(line) // _FEWEST_ROUNDS) + 1):
        start = len(line) - period
        while start and line[start - 1] == line[start - 1 + period]:
            start -= 1
        length, unit = len(line) - start, line[start : start + period]
        if length < max(_SHORTEST_STUTTER, _FEWEST_ROUNDS * period):
            continue
        if length > _WIDEST_RULER or not _may_be_meant(unit, line, cursor):
            first_round = unit.rstrip(_SEPARATORS) or unit
            return suggestion.until(len(text) - length + len(first_round))
    return suggestion


def _may_be_meant(unit: str, line: str, cursor: CursorContext) -> bool:
    """A ruler, or numbers that run up to the closer after the cursor."""
    is_data = re.fullmatch(r"[\W\d]+", unit) and cursor.closers_end and line[-1] not in _SEPARATORS
    return bool(is_data) or not any(character.isalnum() for character in unit)
