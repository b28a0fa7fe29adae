"""The flags that the commands share."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Flags:
    model: str | None = None
    assignments: tuple[str, ...] = ()
    standalone: bool = False
    replay: Path | None = None


def with_flag_hint(message: str, setting: str | None) -> str:
    """Messages name settings, since editors show them too. A terminal adds its own way."""
    # Other users can read a command line, so no key belongs on one.
    ways = {"model": "--model MODEL", "api_key": "INFILLD_API_KEY"}
    way = ways.get(setting or "", f"--set {setting}=VALUE")
    return f"{message} Here, use {way}." if setting else message
