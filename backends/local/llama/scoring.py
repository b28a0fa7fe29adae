"""How likely each of a few middles is after one prompt. It needs prefill, and no decoding."""

from collections.abc import Iterator

from backends.interface import Event, Finish, Piece, Request
from backends.local.llama.cache import KvCache
from backends.local.llama.decoding import NeedScores, best_of
from backends.local.llama.drafting import Drafter
from backends.local.llama.native import MAX_SCORED
from backends.tokens import prompt_too_long, shared_length


class Scoring:
    """The decode loop runs it as it does a `Decoding`. Each middle gives one empty `Piece`."""

    def __init__(self, request: Request, sequences: list[list[int]], window: int) -> None:
        if max(map(len, sequences)) >= window:
            raise prompt_too_long(window)
        self.request = request
        self._sequences = sequences
        self.prompt = sequences[0][: min(shared_length(sequences[0], each) for each in sequences)]
        self.tokens = self.prompt

    def run(self, cache: KvCache, drafter: Drafter | None) -> Iterator[Event | NeedScores]:
        for sequence in self._sequences:
            total = 0.0
            for length in range(len(self.prompt), len(sequence)):
                self.tokens = sequence[:length]
                while (scores := cache.scores_after(self.tokens)) is None:
                    yield NeedScores(self.tokens, sequence[length:-1][: MAX_SCORED - 1])
                best, logprob = best_of(scores)
                total += logprob + float(scores[sequence[length]] - scores[best])
            yield Piece(b"", total)
        yield Finish("stop")
