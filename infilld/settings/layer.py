"""The settings from one source, checked."""

import difflib
import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import ValidationError
from pydantic_settings import EnvSettingsSource

from backends.local.models.presets import PRESETS
from completion.text.lines import with_lf
from completion.workspace.files import UnreadableError, read_text
from infilld.errors import UsageError
from infilld.settings.schema import USER_ONLY, Settings
from infilld.settings.wording import allowed_values

_MAX_FILE_BYTES = 2**20


@dataclass(frozen=True)
class Layer:
    values: Mapping[str, object] = field(default_factory=dict)
    # What was wrong, and so is not among the values.
    errors: tuple[str, ...] = ()
    # What was well formed, but is not this source's to set.
    refusals: tuple[str, ...] = ()

    def or_else(self, last_good: "Layer | None") -> "Layer":
        return replace(self, values=last_good.values) if self.errors and last_good else self


def from_mapping(given: object, source: str, folder: Path) -> Layer:
    """A relative path starts at `folder`."""
    # Lua cannot tell an empty table from an empty list.
    if given is None or given == []:
        return Layer()
    if not isinstance(given, Mapping):
        return Layer(errors=(f"{source} must be a table of settings. Write them as KEY = VALUE.",))
    values, errors = {}, []
    for key, value in given.items():
        if key not in Settings.model_fields:
            errors.append(_unknown(key, source))
        elif value is not None:
            try:
                values[key] = getattr(Settings.model_validate({key: value}), key)
            except ValidationError:
                shown = "that" if key in ("api_key", "endpoint") else f"{value!r:.60}"
                errors.append(f"{key} in {source} cannot be {shown}. Use {allowed_values(key)}.")
    if "model" in values:
        values["model"] = _anchored(values["model"], folder)
    if values.get("ca_file"):
        values["ca_file"] = str(_path_from(folder, values["ca_file"]))
    return Layer(values, tuple(errors))


def from_file(path: Path, *, trusted: bool) -> Layer:
    if not os.path.lexists(path):
        return Layer()
    try:
        table = tomllib.loads(with_lf(read_text(path, _MAX_FILE_BYTES)))
    except UnreadableError as error:
        return Layer(errors=(str(error),))
    except (ValueError, RecursionError) as error:
        return Layer(errors=(f"{path} is not valid TOML: {error}. Correct it.",))
    refused = [] if trusted else sorted(USER_ONLY & table.keys())
    allowed = {key: value for key, value in table.items() if key not in refused}
    layer = from_mapping(allowed, str(path), path.parent)
    if not refused:
        return layer
    refusal = f"Ignored {', '.join(refused)} in {path}: only your own settings may set that."
    return replace(layer, refusals=(refusal,))


def from_environment() -> Layer:
    source = EnvSettingsSource(
        Settings,  # type: ignore[arg-type]
        case_sensitive=False,
        env_prefix="INFILLD_",
        env_ignore_empty=True,
    )
    return from_mapping(source(), "the INFILLD_* variables", Path.cwd())


def from_flags(model: str | None, assignments: Iterable[str]) -> Layer:
    given = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UsageError(f"--set {assignment} has no value. Write --set KEY=VALUE.")
        given[key.strip()] = value
    if model is not None:
        given["model"] = model
    layer = from_mapping(given, "the flags", Path.cwd())
    if layer.errors:
        raise UsageError(layer.errors[0])
    return layer


def _unknown(key: object, source: str) -> str:
    keys = Settings.model_fields
    close = difflib.get_close_matches(str(key).lower(), keys, n=1)
    fix = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(keys)}."
    return f"{key!r:.60} in {source} is not a setting. {fix}"


def _anchored(model: str, folder: Path) -> str:
    if model == "auto" or model in PRESETS or model.startswith("hf:"):
        return model
    path = _path_from(folder, model)
    return str(path) if model.lower().endswith(".gguf") or os.path.lexists(path) else model


def _path_from(folder: Path, name: str) -> Path:
    return folder / os.path.expanduser(name)  # noqa: PTH111 (Path's raises for an unknown user)
