"""The settings that decide which server is asked. Importing this does not import httpx."""

import re
from dataclasses import dataclass, field
from typing import Literal

Api = Literal["auto", "llama-server", "vllm", "ollama", "openai"]


@dataclass(frozen=True)
class ServedFormat:
    """As much of a FIM format as it takes to look for it on a server."""

    name: str
    # A regular expression for the names of models that have it.
    model_names: str
    markers: tuple[str, ...]

    def suits(self, model_name: str) -> bool:
        return bool(re.search(self.model_names, model_name, re.IGNORECASE))


@dataclass(frozen=True)
class Endpoint:
    url: str
    formats: tuple[ServedFormat, ...]
    api: Api = "auto"
    key: str = field(default="", repr=False)
    ca_file: str = ""
    # None stands for `auto`.
    model: str | None = None
    fim_format: str | None = None
    # The longest wait for an answer or its next part, which may include a queue or a load.
    patience_s: float = 60

    @property
    def root(self) -> str:
        return self.url.rstrip("/").removesuffix("/v1")

    @property
    def known_markers(self) -> list[str]:
        return list(dict.fromkeys(marker for each in self.formats for marker in each.markers))
