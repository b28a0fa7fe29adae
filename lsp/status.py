"""Tells the editor what the server is doing, and what has gone wrong."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING

from lsprotocol import types

from backends.interface import Condition
from lsp.connection import Connection
from lsp.extensions import DID_CHANGE_STATUS

if TYPE_CHECKING:
    from completion.completer import Cost

_STATES = {"downloading": "loading", "loading": "loading", "ready": "ready", "failed": "error"}


class Status:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._condition = Condition("loading", "Starting")
        self._problems: Sequence[str] = ()
        # Why a backend that is ready could not answer.
        self._failure = ""
        # Why the last document asked about gets no suggestions.
        self._note = ""
        self._jobs = 0
        self._last_request: Cost | None = None
        self._published: dict[str, object] = {}
        self._shown: set[str] = set()

    def snapshot(self) -> dict[str, object]:
        condition, info = self._condition, self._condition.info
        messages = dict.fromkeys([self._failure, condition.message, *self._problems, self._note])
        return {
            "state": "error" if self._failure else _STATES[condition.phase],
            "busy": self._jobs > 0,
            "message": " ".join(filter(None, messages)),
            "percent": condition.percent,
            "backend": info and info.backend,
            "model": info and info.name,
            "device": info and info.device,
            "last_request": self._last_request and asdict(self._last_request),
        }

    def backend_changed(self, condition: Condition) -> None:
        self._condition, self._failure = condition, ""
        self._publish()

    def settings_checked(self, problems: Sequence[str]) -> None:
        self._problems = problems
        self._publish()

    def answered(self, cost: "Cost") -> None:
        self._last_request = cost
        self.set_failure("")

    def set_failure(self, message: str) -> None:
        self._failure = message
        self._publish()

    def set_note(self, message: str) -> None:
        self._note = message
        self._publish()

    @contextmanager
    def working(self) -> Iterator[None]:
        self._jobs += 1
        self._publish()
        try:
            yield
        finally:
            self._jobs -= 1
            self._publish()

    def _publish(self) -> None:
        snapshot = self.snapshot()
        if snapshot != self._published:
            self._published = snapshot
            self._connection.notify(DID_CHANGE_STATUS, snapshot)
            self._show_new_troubles()

    def _show_new_troubles(self) -> None:
        """For editors that know nothing of our status. Each is shown once while it lasts."""
        troubles = dict.fromkeys(self._problems, types.MessageType.Warning)
        if self._condition.phase == "failed":
            troubles[self._condition.message] = types.MessageType.Error
        elif self._failure:
            troubles[self._failure] = types.MessageType.Error
        for message, kind in troubles.items():
            if message not in self._shown:
                shown = types.ShowMessageParams(kind, f"infilld: {message}")
                self._connection.notify(types.WINDOW_SHOW_MESSAGE, shown)
        self._shown = set(troubles)
