"""Runs the most urgent work first. Each priority keeps only its newest job."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from enum import IntEnum


class Priority(IntEnum):
    PREFETCH = 0
    # The request has its reply, and what is shown still grows.
    GROW = 1
    REQUEST = 2


class Scheduler:
    def __init__(self) -> None:
        self._jobs: dict[asyncio.Task[None], tuple[Priority, Hashable]] = {}

    def submit(
        self, priority: Priority, document: Hashable, work: Callable[[], Awaitable[None]]
    ) -> asyncio.Task[None]:
        """Ends the jobs that are no more urgent, and starts once the others have ended."""

        async def run() -> None:
            if earlier:
                await asyncio.wait(earlier)
            await work()

        self.cancel(up_to=priority)
        earlier = list(self._jobs)
        job = asyncio.create_task(run())
        job.add_done_callback(lambda _: self._jobs.pop(job, None))
        self._jobs[job] = priority, document
        return job

    def demote(self, job: asyncio.Task[None], priority: Priority) -> None:
        if job in self._jobs:
            self._jobs[job] = priority, self._jobs[job][1]

    def cancel(self, document: Hashable = None, *, up_to: Priority = Priority.REQUEST) -> None:
        for job, (priority, theirs) in list(self._jobs.items()):
            if priority <= up_to and document in (None, theirs):
                job.cancel()
                del self._jobs[job]
