"""Tells the editor what the server is doing, and what has gone wrong."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from lsprotocol import types

from backends.interface import BackendStatus
from completion.types import Cost
from lsp.extensions import DID_CHANGE_STATUS
from lsp.features.progress import DownloadProgress
from lsp.rpc.connection import Connection


class Status:
    def __init__(self, connection: Connection, *, has_progress: bool) -> None:
        self._connection = connection
        self._progress = DownloadProgress(connection) if has_progress else None
        self._condition = BackendStatus("loading", "Starting")
        self._problems: Sequence[str] = ()
        # Why a backend that is ready could not answer.
        self._failure = ""
        # Why the last document asked about gets no suggestions.
        self._note = ""
        self._note_is_news = False
        self._jobs = 0
        self._last_request: Cost | None = None
        self._published: dict[str, object] = {}
        self._shown: set[str] = set()

    def snapshot(self) -> dict[str, object]:
        condition, info = self._condition, self._condition.info
        messages = dict.fromkeys([self._failure, condition.message, *self._problems, self._note])
        return {
            "state": self._state,
            "busy": self._jobs > 0,
            "message": " ".join(filter(None, messages)),
            "percent": condition.percent,
            "backend": info.backend if info else condition.stand_in,
            "model": info and info.name,
            "device": info and info.device,
            "last_request": self._last_request and asdict(self._last_request),
        }

    def backend_changed(self, condition: BackendStatus) -> None:
        self._condition, self._failure = condition, ""
        if self._progress:
            self._progress.follow(condition)
        self._publish()

    def settings_checked(self, problems: Sequence[str]) -> None:
        self._problems = problems
        self._publish()

    def answered(self, cost: Cost) -> None:
        self._last_request = cost
        self.set_failure("")

    def set_failure(self, message: str) -> None:
        # A failed backend has already said why.
        self._failure = "" if self._condition.phase == "failed" else message
        self._publish()

    def set_note(self, message: str, *, is_news: bool = False) -> None:
        """An exclusion is no news, since the user chose it."""
        self._note, self._note_is_news = message, is_news
        self._publish()

    def count_as_busy(self, task: asyncio.Task[Any]) -> None:
        def finished(_: object) -> None:
            self._jobs -= 1
            self._publish()

        self._jobs += 1
        self._publish()
        task.add_done_callback(finished)

    @property
    def _state(self) -> str:
        phase = self._condition.phase
        if phase == "failed":
            return "fallback" if self._condition.stand_in else "error"
        if phase in ("downloading", "loading"):
            return "loading"
        return "error" if self._failure else "ready"

    def _publish(self) -> None:
        snapshot = self.snapshot()
        if snapshot != self._published:
            self._published = snapshot
            self._connection.notify(DID_CHANGE_STATUS, snapshot)
            self._show_new_troubles()

    def _show_new_troubles(self) -> None:
        """For editors that know nothing of our status. Each is shown once while it lasts."""
        troubles = dict.fromkeys(self._problems, types.MessageType.Warning)
        if self._note_is_news:
            troubles[self._note] = types.MessageType.Warning
        condition = self._condition
        if self._state == "error":
            troubles[self._failure or condition.message] = types.MessageType.Error
        elif self._state == "fallback":
            troubles[condition.message] = types.MessageType.Warning
        elif condition.info and condition.info.warning:
            troubles[condition.info.warning] = types.MessageType.Warning
        for message, kind in troubles.items():
            if message not in self._shown:
                shown = types.ShowMessageParams(kind, f"infilld: {message}")
                self._connection.notify(types.WINDOW_SHOW_MESSAGE, shown)
        self._shown = set(troubles)
