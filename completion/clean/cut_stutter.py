from completion.cursor import Cursor
from completion.suggestion import Suggestion

_LONGEST_UNIT = 60
_SHORTEST_STUTTER = 60
_FEWEST_ROUNDS = 6
# A run of one character may be a ruler, up to the width of a wide line.
_WIDEST_RULER = 120


def cut_stutter(suggestion: Suggestion, cursor: Cursor) -> Suggestion:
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
        is_ruler = not any(character.isalnum() for character in unit) and length <= _WIDEST_RULER
        if length >= max(_SHORTEST_STUTTER, _FEWEST_ROUNDS * period) and not is_ruler:
            return suggestion.until(len(text) - length + period)
    return suggestion
