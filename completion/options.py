"""The settings that shape a suggestion."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Options:
    """None stands for `auto`. docs/settings.md describes each one."""

    fim_format: str | None
    context_tokens: int | None
    suffix_share: float
    max_tokens: int
    max_ms: int
    multiline: Literal["auto", "always", "never"]
    auto_trigger: bool
    min_confidence: float
    # Lists of gitignore patterns. Each is matched apart, so that none can lift another's.
    exclude: tuple[tuple[str, ...], ...]
    disabled_languages: tuple[str, ...]
    cross_file: bool = False
    debounce_ms: int | None = None
    # Whether the lookup answers while there is no model. Not when the user has named one.
    falls_back: bool = False
