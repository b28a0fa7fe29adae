"""Waiting longer after each failure in a row."""

import time


class Backoff:
    def __init__(self, first_s: float, longest_s: float) -> None:
        self._first_s = first_s
        self._longest_s = longest_s
        self._until = 0.0
        self.failures = 0

    @property
    def remaining_s(self) -> float:
        return max(self._until - time.monotonic(), 0.0)

    def fail(self, at_least_s: float = 0.0) -> None:
        wait_s = min(self._first_s * 2 ** min(self.failures, 30), self._longest_s)
        self._until = time.monotonic() + max(wait_s, at_least_s)
        self.failures += 1

    def succeed(self) -> None:
        self._until, self.failures = 0.0, 0
