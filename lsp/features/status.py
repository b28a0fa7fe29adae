"""Tells the editor what the server is doing, and what has gone wrong."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from lsprotocol import types

from backends.interface import BackendError, BackendStatus
from completion.types import CompletionResult
from lsp.extensions import DID_CHANGE_STATUS
from lsp.features.progress import DownloadProgress
from lsp.rpc.connection import Connection


class Status:
    def __init__(self, connection: Connection, *, has_progress: bool) -> None:
        self._connection = connection
        self._progress = DownloadProgress(connection) if has_progress else None
        self._backend = BackendStatus("loading", "Starting")
        self._problems: Sequence[str] = ()
        # Why a backend that is ready could not answer.
        self._failure = ""
        self._failed_setting: str | None = None
        # What holds for the focused document.
        self._auto_trigger = True
        self._note = ""
        self._note_is_news = False
        self._jobs = 0
        self._last_request: dict[str, object] | None = None
        self._published: dict[str, object] = {}
        self._shown: set[str] = set()

    def snapshot(self) -> dict[str, object]:
        backend, info = self._backend, self._backend.info
        messages = dict.fromkeys([self._failure, backend.message, *self._problems, self._note])
        return {
            "state": self._state,
            "busy": self._jobs > 0,
            "message": " ".join(filter(None, messages)),
            "percent": backend.percent,
            "backend": info.backend if info else backend.stand_in,
            "model": info and info.name,
            "device": info and info.device,
            "setting": self._failed_setting if self._failure else backend.setting,
            "auto_trigger": self._auto_trigger,
            "last_request": self._last_request,
        }

    def backend_changed(self, backend: BackendStatus) -> None:
        self._backend, self._failure = backend, ""
        if self._progress:
            self._progress.follow(backend)
        self._publish()

    def settings_checked(self, problems: Sequence[str]) -> None:
        self._problems = problems
        self._publish()

    def answered(self, result: CompletionResult) -> None:
        why = {"finish_reason": result.finish_reason, "explanation": result.explanation}
        self._last_request = asdict(result.cost) | why
        if result.finish_reason != "skipped":
            self._failure = ""
        self._publish()

    def set_failure(self, error: BackendError | None) -> None:
        # A failed backend has already said why.
        self._failure = str(error) if error and self._backend.phase != "failed" else ""
        self._failed_setting = error.setting if error else None
        self._publish()

    def set_focus(self, note: str, *, is_news: bool, auto_trigger: bool) -> None:
        self._note, self._note_is_news, self._auto_trigger = note, is_news, auto_trigger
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
        phase = self._backend.phase
        if phase == "failed":
            return "fallback" if self._backend.stand_in else "error"
        if self._failure:
            return "error"
        return "loading" if phase in ("downloading", "loading") else "ready"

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
        backend = self._backend
        if self._state == "error":
            troubles[self._failure or backend.message] = types.MessageType.Error
        elif self._state == "fallback":
            troubles[backend.message] = types.MessageType.Warning
        elif backend.info and backend.info.warning:
            troubles[backend.info.warning] = types.MessageType.Warning
        for message, kind in troubles.items():
            if message not in self._shown:
                shown = types.ShowMessageParams(kind, f"infilld: {message}")
                self._connection.notify(types.WINDOW_SHOW_MESSAGE, shown)
        self._shown = set(troubles)
