"""The presets as a user chooses among them."""

from dataclasses import dataclass

from backends.local.models.hub import on_disk
from backends.local.models.presets import PRESETS


@dataclass(frozen=True)
class Listing:
    name: str
    gigabytes: float
    licence: str
    downloaded: bool


def catalogue() -> list[Listing]:
    return [
        Listing(preset.name, preset.gigabytes, preset.licence, on_disk(preset.file) is not None)
        for preset in PRESETS.values()
    ]
