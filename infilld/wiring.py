"""From settings to objects."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from backends.interface import Backend, Report
from backends.local import LocalBackend
from backends.replay import ReplayBackend
from backends.spec import ModelSpec
from completion.options import Options
from infilld.settings.schema import Settings
from infilld.settings.sources import Resolved

Value = TypeVar("Value")

_USUAL_WINDOW = 4096


@dataclass(frozen=True)
class BackendChoice:
    """Equal choices give equal backends, so a change of settings reloads only when it must."""

    spec: ModelSpec
    replay: Path | None

    @classmethod
    def of(cls, settings: Settings, replay: Path | None) -> "BackendChoice":
        needed = (unless_auto(settings.context_tokens) or 0) + settings.max_tokens
        spec = ModelSpec(
            settings.model,
            unless_auto(settings.gpu_layers),
            unless_auto(settings.threads),
            window=needed if needed > _USUAL_WINDOW else None,
        )
        return cls(spec, replay)

    def open(self, report: Report) -> Backend:
        if self.replay:
            return ReplayBackend(self.replay, report)
        return LocalBackend(self.spec, report)


def options_of(resolved: Resolved) -> Options:
    settings, workspace = resolved.settings, resolved.workspace
    return Options(
        fim_format=unless_auto(settings.fim_format),
        context_tokens=unless_auto(settings.context_tokens),
        suffix_share=settings.suffix_share,
        max_tokens=settings.max_tokens,
        max_ms=settings.max_ms,
        multiline=settings.multiline,
        auto_trigger=settings.auto_trigger,
        min_confidence=settings.min_confidence,
        exclude=(settings.exclude, workspace.exclude),
        disabled_languages=settings.disabled_languages + workspace.disabled_languages,
    )


def unless_auto(value: Value | Literal["auto"]) -> Value | None:
    return None if value == "auto" else value
