"""llama.vim's extra context: chunks from around the caret, which join the prompt in pauses."""

import random
from collections import deque

_CHUNKS, _CHUNK_LINES, _SCOPE_LINES = 16, 64, 1024
_PREFIX_LINES, _SUFFIX_LINES, _FAR_LINES = 256, 64, 32


class Ring:
    def __init__(self, seed: int) -> None:
        self._rng = random.Random(seed)
        self._chunks: deque[tuple[str, list[str]]] = deque(maxlen=_CHUNKS)
        self._queued: deque[tuple[str, list[str]]] = deque(maxlen=_CHUNKS)
        self._last_row: int | None = None

    @property
    def extra(self) -> list[dict[str, str]]:
        return [{"filename": path, "text": "\n".join(lines) + "\n"} for path, lines in self._chunks]

    def gather(self, path: str, lines: list[str], row: int) -> None:
        """After a long move, queues a chunk from above the prefix and one from below the suffix."""
        if self._last_row is None or abs(row - self._last_row) > _FAR_LINES:
            self._last_row = row
            self._queue(path, lines[max(row - _SCOPE_LINES, 0) : max(row - _PREFIX_LINES + 1, 0)])
            self._queue(path, lines[row + _SUFFIX_LINES :][: _CHUNK_LINES + 1])

    def advance(self) -> bool:
        """Takes in one queued chunk, if there is one."""
        if not self._queued:
            return False
        self._chunks.append(self._queued.popleft())
        return True

    def _queue(self, path: str, lines: list[str]) -> None:
        if len(lines) + 1 >= _CHUNK_LINES:
            start = self._rng.randint(0, len(lines) - _CHUNK_LINES // 2)
            lines = lines[start : start + _CHUNK_LINES // 2 + 1]
        known = (other for _, other in (*self._chunks, *self._queued))
        if len(lines) >= 3 and all(_similarity(other, lines) <= 0.9 for other in known):
            self._queued.append((path, lines))


def _similarity(one: list[str], other: list[str]) -> float:
    return 2 * sum(line in other for line in one) / (len(one) + len(other))
