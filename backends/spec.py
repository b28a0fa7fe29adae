"""The settings that decide how a local model is loaded."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelSpec:
    """None stands for `auto`."""

    # `auto`, a preset's name, `hf:OWNER/REPO/FILE`, or an absolute path.
    model: str = "auto"
    gpu_layers: int | None = None
    threads: int | None = None
    window: int | None = None
    cache_mb: int = 512
    speculates: bool = True
    # 0 keeps the model loaded.
    idle_unload_s: float = 0
