"""The KV cache: which tokens the model has read, here and at the last few places."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from backends.local.llama.native import Context, Scores, State

# Scores are kept for this many positions near the cursor, so retyping a word needs no decoding.
_LIVE_SCORES, _SHELVED_SCORES = 32, 12
# Restoring a shelved state takes about as long as reading this many tokens.
_RESTORE_COST = 4
# Each request looks through them all, and small ones would take days to fill the shelf.
_MOST_SHELVED = 48


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    """The length of the common start. Slices compare in C, so halving beats a loop."""
    low, high = 0, min(len(first), len(second))
    if first[:high] == second[:high]:
        return high
    while high - low > 1:
        middle = (low + high) // 2
        if first[low:middle] == second[low:middle]:
            low = middle
        else:
            high = middle
    return low


@dataclass
class _Place:
    key: str = ""
    tokens: list[int] = field(default_factory=list)
    # Maps a length n to the scores for the token after `tokens[:n]`.
    scores: dict[int, Scores] = field(default_factory=dict)

    # The length of the last prompt that somebody waited for.
    cursor: int = 0

    def copy(self, key: str) -> "_Place":
        return replace(self, key=key, tokens=list(self.tokens), scores=dict(self.scores))

    def keep_scores(self, count: int) -> None:
        for length in sorted(self.scores, key=lambda length: abs(length - self.cursor))[count:]:
            del self.scores[length]


@dataclass(frozen=True)
class _Shelved:
    place: _Place
    state: State

    @property
    def size(self) -> int:
        return self.state.nbytes + sum(scores.nbytes for scores in self.place.scores.values())


class KvCache:
    """One place is live in the context. Others wait on a shelf in main memory, oldest first."""

    def __init__(self, context: Context, shelf_bytes: int) -> None:
        self._context = context
        self._shelf_bytes = shelf_bytes
        self._live = _Place()
        self._shelf: dict[str, _Shelved] = {}

    def enter(self, key: str, tokens: list[int]) -> int:
        """Makes live the state that has read most of `tokens`, and returns how many that is."""

        def shared(shelved: _Shelved) -> int:
            return shared_length(shelved.place.tokens, tokens)

        best = max(self._shelf.values(), key=shared, default=None)
        self._shelf.pop(key, None)
        if self._live.key != key and self._live.tokens:
            self._shelve()
        self._live.key = key
        if best and shared(best) > self.known(tokens) + _RESTORE_COST:
            restored = self._context.restore(best.state)
            self._live = best.place.copy(key) if restored else _Place(key)
        return self.known(tokens)

    def set_cursor(self, length: int) -> None:
        self._live.cursor = length

    def uncached_tokens(self, tokens: list[int]) -> int:
        """An estimate, which any thread may ask for."""
        places = [self._live, *(shelved.place for shelved in list(self._shelf.values()))]
        return len(tokens) - max(shared_length(list(place.tokens), tokens) for place in places)

    def known(self, tokens: list[int]) -> int:
        return shared_length(self._live.tokens, tokens)

    def scores_after(self, tokens: list[int]) -> Scores | None:
        scores = self._live.scores.get(len(tokens))
        return scores if scores is not None and self.known(tokens) == len(tokens) else None

    def evaluate(self, tokens: list[int], start: int, scored: int) -> bool:
        """Reads `tokens[start:]`, and keeps the scores after the last few. False if aborted."""
        live = self._live
        del live.tokens[start:]
        live.scores = {length: kept for length, kept in live.scores.items() if length <= start}
        scores = self._context.evaluate(tokens[start:], start, scored)
        if scores is None:
            return False
        live.tokens += tokens[start:]
        live.keep_scores(_LIVE_SCORES - scored)
        live.scores.update(enumerate(scores, len(tokens) - scored + 1))
        return True

    def _shelve(self) -> None:
        place = self._live.copy(self._live.key)
        place.keep_scores(_SHELVED_SCORES)
        self._shelf[place.key] = _Shelved(place, self._context.save())
        while len(self._shelf) > _MOST_SHELVED or self._shelved_bytes > self._shelf_bytes:
            del self._shelf[next(iter(self._shelf))]

    @property
    def _shelved_bytes(self) -> int:
        return sum(shelved.size for shelved in self._shelf.values())
