"""The KV cache: the live sequence, and the saved states of the last few cache keys."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from backends.local.llama.native import Context, KvState, Scores

# Scores are kept for this many positions near the cursor, so retyping a word needs no decoding.
_LIVE_SCORES, _SAVED_SCORES = 32, 12
# Restoring a saved state takes about as long as prefilling this many tokens.
_RESTORE_COST = 4
# Each request looks through them all, and small ones would take days to reach the size limit.
_MOST_SAVED, _MOST_SAVED_BYTES = 48, 512 * 2**20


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
class _Sequence:
    key: str = ""
    tokens: list[int] = field(default_factory=list)
    # Maps a length n to the scores for the token after `tokens[:n]`.
    scores: dict[int, Scores] = field(default_factory=dict)

    # The length of the last prompt that somebody waited for.
    cursor: int = 0

    def copy(self, key: str) -> "_Sequence":
        return replace(self, key=key, tokens=list(self.tokens), scores=dict(self.scores))

    def keep_scores(self, count: int) -> None:
        for length in sorted(self.scores, key=lambda length: abs(length - self.cursor))[count:]:
            del self.scores[length]


@dataclass(frozen=True)
class _SavedState:
    sequence: _Sequence
    state: KvState

    @property
    def size(self) -> int:
        return self.state.nbytes + sum(scores.nbytes for scores in self.sequence.scores.values())


class KvCache:
    """One sequence is live in the context. Others are saved in main memory, oldest first."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._live = _Sequence()
        self._saved: dict[str, _SavedState] = {}

    def enter(self, key: str, tokens: list[int]) -> int:
        """Makes live the state that holds most of `tokens`, and returns how many that is."""

        def shared(saved: _SavedState) -> int:
            return shared_length(saved.sequence.tokens, tokens)

        best = max(self._saved.values(), key=shared, default=None)
        self._saved.pop(key, None)
        if self._live.key != key and self._live.tokens:
            self._save()
        self._live.key = key
        if best and shared(best) > self.cached_length(tokens) + _RESTORE_COST:
            restored = self._context.restore(best.state)
            self._live = best.sequence.copy(key) if restored else _Sequence(key)
        return self.cached_length(tokens)

    def set_cursor(self, length: int) -> None:
        self._live.cursor = length

    def uncached_tokens(self, tokens: list[int]) -> int:
        """An estimate, which any thread may ask for."""
        sequences = [self._live, *(saved.sequence for saved in list(self._saved.values()))]
        return len(tokens) - max(
            shared_length(list(sequence.tokens), tokens) for sequence in sequences
        )

    def cached_length(self, tokens: list[int]) -> int:
        return shared_length(self._live.tokens, tokens)

    def scores_after(self, tokens: list[int]) -> Scores | None:
        scores = self._live.scores.get(len(tokens))
        return scores if scores is not None and self.cached_length(tokens) == len(tokens) else None

    def evaluate(self, tokens: list[int], start: int, scored: int) -> bool:
        """Evaluates `tokens[start:]`, and keeps the scores after the last few. False if aborted."""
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

    def _save(self) -> None:
        sequence = self._live.copy(self._live.key)
        sequence.keep_scores(_SAVED_SCORES)
        self._saved[sequence.key] = _SavedState(sequence, self._context.save())
        while len(self._saved) > _MOST_SAVED or self._saved_bytes > _MOST_SAVED_BYTES:
            del self._saved[next(iter(self._saved))]

    @property
    def _saved_bytes(self) -> int:
        return sum(saved.size for saved in self._saved.values())
