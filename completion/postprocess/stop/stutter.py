import re

from completion.postprocess.stop.watch import Watch

_LONGEST_UNIT = 60
_SHORTEST_STUTTER = 60
_FEWEST_ROUNDS = 6
# A run may be a ruler or a row, up to the width of a wide line.
_WIDEST_ROW = 120
_SEPARATORS = " ,+-*/|&._"


def stutter(watch: Watch) -> int | None:
    """Cuts a loop within the last line back to its first round.

    A row that repeats on purpose comes to an end; a loop runs until something stops it.
    """
    line = watch.text.rpartition("\n")[2]
    if watch.ended is None or len(line) < _SHORTEST_STUTTER:
        return None
    for period in range(1, min(_LONGEST_UNIT, len(line) // _FEWEST_ROUNDS) + 1):
        start = len(line) - period
        while start and line[start - 1] == line[start - 1 + period]:
            start -= 1
        length, unit = len(line) - start, line[start : start + period]
        if length < max(_SHORTEST_STUTTER, _FEWEST_ROUNDS * period):
            continue
        if not _may_be_meant(unit, length, watch):
            return len(watch.text) - length + len(unit.rstrip(_SEPARATORS) or unit)
    return None


def _may_be_meant(unit: str, length: int, watch: Watch) -> bool:
    if watch.ended == "length":
        return length <= _WIDEST_ROW and not any(character.isalnum() for character in unit)
    is_data = re.fullmatch(r"[\W\da-fx]+", unit) and re.search(r"\d", unit)
    return length <= _WIDEST_ROW * (3 if is_data or "|" in unit else 1)
