"""Code like that at the cursor. It shows how names are used, which a signature does not."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from completion.context.query import Query
from completion.context.snippet import Snippet
from completion.text.names import names_in

_PASSAGE_LINES = 8
# A weaker likeness is mostly chance.
_LEAST_LIKENESS = 0.18
_LONGEST_LINE, _CANDIDATES = 140, 60


class _Line(NamedTuple):
    text: str
    names: frozenset[str]


class Similar:
    def __init__(self, query: Query, files: Mapping[str, str]) -> None:
        self._query = query
        self._lines = {path: _lines_of(text) for path, text in files.items()}
        wanted = frozenset(query.names)
        # The query's names on each line.
        self._matches = {
            path: [line.names & wanted for line in lines] for path, lines in self._lines.items()
        }
        counts = Counter(name for rows in self._matches.values() for row in rows for name in row)
        self._rarity = {name: 1 / math.log(counts[name] + 3) for name in wanted}
        self._worth = {name: weight * self._rarity[name] for name, weight in query.names.items()}

    def passage(self, length: int) -> list[Snippet]:
        """The run of lines most like those at the cursor, with what comes next there."""
        best, best_worth = None, _LEAST_LIKENESS * math.fsum(self._worth.values())
        for path, rows in self._matches.items():
            for start in (index for index, names in enumerate(rows) if names):
                names = frozenset().union(*rows[start : start + _PASSAGE_LINES - 2])
                if (worth := math.fsum(map(self._worth.__getitem__, names))) > best_worth:
                    best, best_worth = (path, start), worth
        if best is None:
            return []
        path, start = best
        text = "\n".join(line.text for line in self._lines[path][start : start + _PASSAGE_LINES])
        return [Snippet(path, f"{text}\n"[: length + 1].rpartition("\n")[0])]

    def lines(self, own_path: str, shown: str, length: int) -> list[Snippet]:
        """The single lines that could best stand where the cursor's does, and are not `shown`."""
        scored = (
            (likeness * (1.4 if path == own_path else 1), path, index)
            for path in self._lines
            for index, likeness in self._likenesses(path)
        )
        chosen: dict[str, dict[int, str]] = {}
        for _, path, index in heapq.nlargest(_CANDIDATES, scored):
            text = self._lines[path][index].text
            # Indentation is one token, however deep.
            cost = len(text.strip()) + 6 + (0 if path in chosen else len(path) + 8)
            if cost <= length and text.strip() not in shown:
                chosen.setdefault(path, {})[index] = text
                shown, length = f"{shown}\n{text}", length - cost
        return [Snippet.of_lines(path, chosen[path]) for path in sorted(chosen)]

    def _likenesses(self, path: str) -> Iterator[tuple[int, float]]:
        """By a line's own names, by those of its two neighbours, and by what has been typed."""
        query, rows, none = self._query, self._matches[path], frozenset[str]()
        around = zip(self._lines[path], [none, *rows], rows, [*rows[1:], none], strict=False)
        for index, (line, above, here, below) in enumerate(around):
            is_begun = query.typed_end and query.typed_end in line.text
            if not (is_begun or here or above or below) or not line.names:
                continue
            if len(line.text) > _LONGEST_LINE:
                continue
            likeness = math.fsum(map(self._worth.__getitem__, here)) / len(line.names) ** 0.3
            likeness += self._rarities(here & query.on_line)
            likeness += self._rarities(above & query.on_line_above)
            likeness += 0.7 * self._rarities(below & query.on_line_below)
            if is_begun:
                likeness += min(len(query.typed_end), 8) / 8
                likeness += 0.5 * line.text.lstrip().startswith(query.typed)
            if likeness:
                yield index, likeness * (0.6 if line.names <= query.in_sight else 1)

    def _rarities(self, names: frozenset[str]) -> float:
        return math.fsum(map(self._rarity.__getitem__, names)) if names else 0


@lru_cache(maxsize=48)
def _lines_of(text: str) -> list[_Line]:
    lines = filter(str.strip, text.split("\n"))
    return [_Line(line, frozenset(names_in(line[:300]))) for line in lines]
