"""From the `model` setting to a GGUF file on disk."""

from pathlib import Path

from backends.interface import BackendError
from backends.models.presets import PRESETS, SUGGESTED_MODEL, HubFile


def locate(model: str) -> Path:
    """Downloads the model if need be, so call it on a thread."""
    name = SUGGESTED_MODEL if model == "auto" else model
    if name in PRESETS:
        return _download(PRESETS[name].file)
    if name.startswith("hf:"):
        return _download(_hub_file(name))
    return _checked(Path(name))


def _hub_file(name: str) -> HubFile:
    parts = name.removeprefix("hf:").split("/", 2)
    if len(parts) < 3 or not all(parts):
        raise BackendError(f"{name} does not name a file on the hub. Write hf:OWNER/REPO/FILE.")
    return HubFile("/".join(parts[:2]), parts[2])


def _download(file: HubFile) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(file.repository, file.filename)
    try:
        return Path(
            cached if isinstance(cached, str) else hf_hub_download(file.repository, file.filename)
        )
    except Exception as error:
        raise BackendError(
            f"Cannot download {file.filename} from the hub ({type(error).__name__})."
            " Pass --model with the path of a .gguf file."
        ) from error


def _checked(path: Path) -> Path:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise BackendError(
            f"Cannot read the model {path} ({reason}). Set model to a .gguf file,"
            f" hf:OWNER/REPO/FILE or one of {', '.join(PRESETS)}."
        ) from error
    if magic != b"GGUF":
        raise BackendError(f"{path} is not a GGUF file. Try --model {SUGGESTED_MODEL}.")
    return path
