"""The generation in flight. It outlives a request by a moment, so that the next can adopt it."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from backends.interface import Backend, BackendError, Finish, Piece, Request, Usage

# Editors cancel one request just before they send the next.
_ADOPTION_S = 0.06
# Long enough for a new request to reach the engine, which may then keep the batch in flight.
_HANDOVER_S = 0.004


class Generation:
    def __init__(self, backend: Backend, request: Request) -> None:
        self.request = request
        self.usage = Usage()
        self._events: list[Piece | Finish | Exception] = []
        self._news = asyncio.Event()
        self._stopper: asyncio.TimerHandle | None = None
        self._task = asyncio.create_task(self._run(backend))

    def lead_over(self, request: Request) -> int | None:
        """How many of its bytes `request` has typed, or None if it cannot answer that request."""
        ours, theirs = self.request, request
        is_live = not self._task.done() and not self._task.cancelling()
        # Background work is asked for again instead, at its new priority. The KV cache has it.
        is_same_job = replace(theirs, typed=ours.typed) == ours
        if not (is_live and is_same_job and theirs.typed.text.startswith(ours.typed.text)):
            return None
        typed_since = theirs.typed.text[len(ours.typed.text) :].encode(errors="replace")
        written = b"".join(event.data for event in self._events if isinstance(event, Piece))
        return len(typed_since) if written.startswith(typed_since) else None

    async def read(self, skipped_bytes: int = 0) -> AsyncGenerator[Piece | Finish, None]:
        """A reader that is cancelled leaves it for adoption. One that is done stops it."""
        self._stop_in(None)
        index = 0
        try:
            while True:
                while index == len(self._events):
                    self._news.clear()
                    await self._news.wait()
                event, index = self._events[index], index + 1
                if isinstance(event, Exception):
                    raise event
                if isinstance(event, Finish):
                    yield event
                    return
                data, skipped_bytes = (
                    event.data[skipped_bytes:],
                    max(skipped_bytes - len(event.data), 0),
                )
                if data:
                    yield replace(event, data=data)
        except asyncio.CancelledError:
            self._stop_in(_ADOPTION_S)
            raise
        except GeneratorExit:
            self._task.cancel()
            raise

    def give_way(self) -> None:
        self._stop_in(_HANDOVER_S)

    def _stop_in(self, seconds: float | None) -> None:
        if self._stopper:
            self._stopper.cancel()
        if seconds is not None:
            self._stopper = asyncio.get_running_loop().call_later(seconds, self._task.cancel)

    async def _run(self, backend: Backend) -> None:
        ending: Finish | Exception = BackendError("The request was overtaken by a newer one.")
        try:
            async with aclosing(backend.generate(self.request)) as events:
                async for event in events:
                    if isinstance(event, Usage):
                        self.usage = event
                    else:
                        self._publish(event)
        except Exception as error:
            ending = error
        finally:
            # A reader stops at a `Finish`, so it sees this only if there was none.
            self._publish(ending)

    def _publish(self, event: Piece | Finish | Exception) -> None:
        self._events.append(event)
        self._news.set()
