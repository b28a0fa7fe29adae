"""Model files from the Hugging Face hub."""

from pathlib import Path

from backends.models.presets import HubFile


def on_disk(file: HubFile) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(file.repository, file.filename)
    return Path(cached) if isinstance(cached, str) else None
