"""Each way of finding a useful part of another file."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from completion.context.names import names_in
from completion.context.outline import Entry, outline
from completion.context.query import Query

_WINDOW_LINES = 8
# A weaker likeness is mostly chance.
_LEAST_LIKENESS, _LEAST_RELEVANCE = 0.18, 0.4


@dataclass(frozen=True)
class Snippet:
    path: str
    text: str


def signatures(
    query: Query, files: Mapping[str, str], imported: set[str], length: int
) -> list[Snippet]:
    """The entries most relevant for their length, each under its owner."""
    entries = [(path, entry) for path, text in files.items() for entry in outline(text)]
    frequency = Counter(part for _, entry in entries for part in entry.parts)
    rarity = {
        part: math.log(len(entries) / n) / math.log(len(entries) + 1)
        for part, n in frequency.items()
    }
    scored = [
        (_relevance(entry, query, rarity) * (1 if path in imported else 0.6), path, entry)
        for path, entry in entries
    ]
    chosen: dict[str, dict[int, str]] = {}
    seen: set[str] = set()
    for score, path, entry in sorted(
        scored, key=lambda row: -row[0] / (len(row[2].text) + 40) ** 0.4
    ):
        new = {
            e.line: e.text for e in (entry.owner, entry) if e and e.line not in chosen.get(path, ())
        }
        cost = sum(len(text) + 1 for text in new.values()) + (0 if path in chosen else len(path))
        if new and score >= _LEAST_RELEVANCE and cost <= length and entry.name not in seen:
            chosen.setdefault(path, {}).update(new)
            seen.add(entry.name)
            length -= cost
    return [
        Snippet(path, "\n".join(t for _, t in sorted(chosen[path].items())))
        for path in sorted(chosen)
    ]


def _relevance(entry: Entry, query: Query, rarity: Mapping[str, float]) -> float:
    name, owner = entry.name, entry.owner
    if name in query.defined_in_sight and not query.is_member:
        return 0
    shared = sum(query.parts.get(part, 0) * rarity[part] for part in entry.parts)
    score = 1.5 * shared / math.sqrt(len(entry.parts) or 1)
    score += 0.1 * sum(query.names.get(other, 0) for other in entry.names - {name})
    if owner:
        score = 0.5 * score + (1.5 if query.is_member else 0.5) * query.names.get(owner.name, 0)
    else:
        score += 1.5 * query.names.get(name, 0) ** 2 + 0.4 * (name in query.imported)
        score += 0.3 * (name in query.in_file)
    if query.stem and bool(owner) == query.is_member:
        is_begun = name.startswith(query.stem)
        score = score + min(len(query.stem), 6) / 2 if is_begun else score * 0.7
    # The prompt already shows how such a name is spelled and used.
    is_familiar = name in query.in_sight and query.names.get(name, 0) < 1
    return score * 0.4 if is_familiar else score


def similar_code(query: Query, files: Mapping[str, str], length: int) -> list[Snippet]:
    """The lines most like those at the cursor, with what comes next there."""
    lines = {path: _named_lines(text) for path, text in files.items()}
    matches = {
        path: [names & query.names.keys() for _, names in rows] for path, rows in lines.items()
    }
    frequency = Counter(name for rows in matches.values() for names in rows for name in names)
    worth = {name: weight / math.log(frequency[name] + 3) for name, weight in query.names.items()}
    best, best_worth = None, _LEAST_LIKENESS * sum(worth.values())
    for path, rows in matches.items():
        for start in (index for index, names in enumerate(rows) if names):
            found = sum(
                worth[name]
                for name in sorted(set().union(*rows[start : start + _WINDOW_LINES - 2]))
            )
            if found > best_worth:
                best, best_worth = (path, start), found
    if best is None:
        return []
    path, start = best
    return [
        Snippet(
            path,
            whole_lines(
                "\n".join(text for text, _ in lines[path][start : start + _WINDOW_LINES]), length
            ),
        )
    ]


@lru_cache(maxsize=48)
def _named_lines(text: str) -> list[tuple[str, frozenset[str]]]:
    return [(line, frozenset(names_in(line[:300]))) for line in text.split("\n") if line.strip()]


def whole_lines(text: str, length: int) -> str:
    return text if len(text) <= length else text[: max(text.rfind("\n", 0, length + 1), 0)]
