"""The flags that the commands share."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Flags:
    model: str | None = None
    assignments: tuple[str, ...] = ()
    standalone: bool = False
    replay: Path | None = None
