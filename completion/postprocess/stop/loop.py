import re

from completion.postprocess.stop.watch import Watch

_LONGEST_CYCLE = 8
_TABLE_ROW = re.compile(r"\s*[(\[{|].*|.*,.*,")


def loop(watch: Watch) -> int | None:
    """Stops a cycle of lines, and keeps its first round."""
    whole = [line for line in watch.lines if line.is_whole]
    if len(whole) < 3:
        return None
    above = watch.cursor.lines_above
    texts = above + [line.text for line in whole]
    ends = [0] * len(above) + [line.end for line in whole]
    for period in range(1, _LONGEST_CYCLE + 1):
        start = len(texts) - period
        while start > 0 and texts[start - 1] == texts[start - 1 + period]:
            start -= 1
        rounds = min(len(texts) - start, len(whole)) // period
        if rounds >= _rounds_of_a_loop(watch, texts[-period:]):
            return ends[start + period - 1]
    return None


def _rounds_of_a_loop(watch: Watch, cycle: list[str]) -> int:
    """Correct code repeats too: a board has rows, and a square has four sides."""
    last = watch.lines[-1]
    stops_halfway = not last.is_whole and cycle[0].rstrip(",").startswith(last.text)
    if watch.ended == "length" or (
        watch.ended and stops_halfway and len(last.text) < len(cycle[0]) - 1
    ):
        return 3
    if all(map(_TABLE_ROW.fullmatch, cycle)):
        return 17
    return 8 if len(cycle) == 1 else 5
