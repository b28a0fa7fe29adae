"""One piece of work at a time: the newest request, or else work for idle time."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")


class Turns:
    def __init__(self) -> None:
        self._uri = ""
        self._task: asyncio.Task[Any] | None = None
        self._is_request = False

    @property
    def has_request(self) -> bool:
        """Whether a request waits for its answer, other than the one that asks."""
        task = self._task
        is_pending = task is not None and not task.done() and task is not asyncio.current_task()
        return self._is_request and is_pending

    def take(
        self, uri: str, work: Coroutine[Any, Any, Result], *, is_request: bool
    ) -> asyncio.Task[Result]:
        self.end()
        task = asyncio.create_task(work)
        self._uri, self._task, self._is_request = uri, task, is_request
        return task

    def end(self, uri: str | None = None) -> None:
        """A request then gets an error, for a late answer would be stale."""
        if self._task and uri in (None, self._uri):
            if self._task is not asyncio.current_task():
                self._task.cancel()
            self._task = None

    def end_idle_work(self) -> None:
        if not self._is_request:
            self.end()
