"""The engine's models. Clients whose file and load settings agree share one copy."""

import asyncio
from dataclasses import replace
from pathlib import Path

from backends.daemon.messages import ModelStatus
from backends.interface import BackendStatus, Report
from backends.local.resident import ResidentModel
from backends.local.spec import ModelSpec
from backends.tasks import spawn

# A model, and then the engine, outlasts its last client by this long, for a window that reloads.
LINGER_S = 5.0


class SharedModel:
    def __init__(self, spec: ModelSpec) -> None:
        self._path = spec.model
        self._condition = BackendStatus("loading", "Loading the model")
        # Each client's report function, and its `idle_unload_s`.
        self.clients: dict[Report, float] = {}
        self.backend = ResidentModel(spec, self._broadcast)

    @property
    def has_failed(self) -> bool:
        return self._condition.phase == "failed"

    @property
    def status(self) -> ModelStatus | None:
        """None while it is unloaded."""
        phase, info = self._condition.phase, self._condition.info
        if phase in ("idle", "failed"):
            return None
        return ModelStatus(self._path, phase, info.device if info else None, len(self.clients))

    def join(self, report: Report, idle_unload_s: float) -> None:
        self.clients[report] = idle_unload_s
        self._follow_most_patient()
        report(self._condition)

    def leave(self, report: Report) -> None:
        del self.clients[report]
        self._follow_most_patient()

    def _follow_most_patient(self) -> None:
        if wishes := self.clients.values():
            self.backend.set_idle_unload(max(wishes) if all(wishes) else 0)

    def _broadcast(self, condition: BackendStatus) -> None:
        self._condition = condition
        for report in self.clients:
            report(condition)


class Pool:
    def __init__(self) -> None:
        self.models: dict[object, SharedModel] = {}

    def join(self, spec: ModelSpec, report: Report) -> SharedModel:
        key = replace(spec, idle_unload_s=0), _version_of(Path(spec.model))
        if key not in self.models or self.models[key].has_failed:
            self._drop_unused()
        if key not in self.models:
            self.models[key] = SharedModel(spec)
        self.models[key].join(report, spec.idle_unload_s)
        return self.models[key]

    def leave(self, model: SharedModel, report: Report) -> None:
        model.leave(report)
        asyncio.get_running_loop().call_later(LINGER_S, self._drop_unused)

    def _drop_unused(self) -> None:
        for key in [key for key, model in self.models.items() if not model.clients]:
            spawn(self.models.pop(key).backend.close())


def _version_of(path: Path) -> tuple[int, int] | None:
    try:
        return path.stat().st_mtime_ns, path.stat().st_size
    except OSError:
        return None
