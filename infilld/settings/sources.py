"""All the sources of settings, in the order in which they win."""

from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_config_path

from infilld.settings import layer
from infilld.settings.layer import Layer
from infilld.settings.schema import Settings

WORKSPACE_FILE = ".infilld.toml"


def user_file() -> Path:
    return user_config_path("infilld", appauthor=False) / "config.toml"


@dataclass(frozen=True)
class Resolved:
    settings: Settings
    # Each source's patterns apart, so that one's `!pattern` cannot lift another's.
    exclude: tuple[tuple[str, ...], ...]
    disabled_languages: tuple[str, ...]
    errors: tuple[str, ...]
    refusals: tuple[str, ...]


class _File:
    """Read again when it changes. While it is wrong, its last good values hold."""

    def __init__(self, path: Path, *, trusted: bool) -> None:
        self._path = path
        self._trusted = trusted
        self._stamp: tuple[int, ...] = ()
        self._layer: Layer | None = None

    def layer(self) -> Layer:
        try:
            status = self._path.stat()
            stamp: tuple[int, ...] = (status.st_mtime_ns, status.st_size, status.st_ino)
        except OSError:
            stamp = ()
        if self._layer is None or stamp != self._stamp:
            self._stamp = stamp
            self._layer = layer.from_file(self._path, trusted=self._trusted).or_else(self._layer)
        return self._layer


class Sources:
    def __init__(self, flags: Layer, initialization: Layer | None = None) -> None:
        self._user = _File(user_file(), trusted=True)
        self._workspaces: dict[Path, _File] = {}
        self._environment = layer.from_environment()
        self._initialization = initialization or Layer()
        self._editor: Layer | None = None
        self._flags = flags
        self._resolved: dict[Path | None, tuple[list[Layer], Resolved]] = {}

    def set_editor(self, settings: Layer) -> None:
        self._editor = settings.or_else(self._editor)

    def resolve(self, root: Path | None) -> Resolved:
        layers = [
            *(self._user.layer(), self._workspace(root), self._environment),
            *(self._initialization, self._editor or Layer(), self._flags),
        ]
        if root not in self._resolved or self._resolved[root][0] != layers:
            self._resolved[root] = layers, _merged(layers)
        return self._resolved[root][1]

    def _workspace(self, root: Path | None) -> Layer:
        if root is None:
            return Layer()
        if root not in self._workspaces:
            self._workspaces[root] = _File(root / WORKSPACE_FILE, trusted=False)
        return self._workspaces[root].layer()


def _merged(layers: list[Layer]) -> Resolved:
    """Exclusions add up: editors pass on a repository's settings as if they were the user's."""
    each = [Settings.model_validate(source.values) for source in layers]
    return Resolved(
        Settings.model_validate({k: v for source in layers for k, v in source.values.items()}),
        tuple(settings.exclude for settings in each if settings.exclude),
        tuple(language for settings in each for language in settings.disabled_languages),
        tuple(error for source in layers for error in source.errors),
        tuple(refusal for source in layers for refusal in source.refusals),
    )
