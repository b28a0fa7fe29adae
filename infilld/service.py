"""Keeps a running server's objects in step with its settings."""

from pathlib import Path

from backends.interface import Backend, BackendStatus
from backends.tasks import spawn
from completion.service import CompletionService
from infilld.backend_choice import BackendChoice
from infilld.flags import Flags
from infilld.settings import layer
from infilld.settings.sources import Sources
from infilld.wiring import options_of
from lsp.service import Listener, Setup


class LiveService:
    """One backend, chosen by the first folder's settings, and one completer for each root."""

    def __init__(
        self, flags: Flags, folder: Path | None, initialization: object, listener: Listener
    ) -> None:
        self._flags = flags
        self._folder = folder
        self._listener = listener
        self._sources = Sources(
            layer.from_flags(flags.model, flags.assignments),
            layer.from_mapping(initialization, "initializationOptions", folder or Path.cwd()),
        )
        self._choice: BackendChoice | None = None
        self._backend: Backend | None = None
        self._completers: dict[Path | None, CompletionService] = {}
        self._problems: dict[Path | None, tuple[str, ...]] = {}

    def configure(self, editor_settings: object) -> None:
        folder = self._folder or Path.cwd()
        self._sources.set_editor(layer.from_mapping(editor_settings, "the editor", folder))
        self.setup_for(self._folder)

    def setup_for(self, root: Path | None) -> Setup:
        backend = self._current_backend()
        resolved = self._sources.resolve(root)
        self._note_problems(root, resolved.errors + resolved.refusals)
        options = options_of(resolved)
        if root not in self._completers:
            self._completers[root] = CompletionService(
                backend, options, root.name if root else "workspace", root
            )
        self._completers[root].options = options
        return Setup(self._completers[root], resolved.settings.caret)

    def _note_problems(self, root: Path | None, problems: tuple[str, ...]) -> None:
        if self._problems.get(root) != problems:
            # What other roots have on record may be about a shared file that has since changed.
            resolved = {each: self._sources.resolve(each) for each in (*self._problems, root)}
            self._problems = {each: r.errors + r.refusals for each, r in resolved.items()}
            every = dict.fromkeys(line for lines in self._problems.values() for line in lines)
            self._listener.settings_checked(list(every))

    def _current_backend(self) -> Backend:
        choice = BackendChoice.of(self._sources.resolve(self._folder).settings, self._flags)
        if self._backend is None or choice != self._choice:
            self._retire_backend()
            self._choice = choice

            def report(condition: BackendStatus) -> None:
                if self._choice is choice:
                    self._listener.backend_changed(condition)

            self._backend = choice.open(report)
        return self._backend

    def _retire_backend(self) -> None:
        self._completers.clear()
        if self._backend:
            spawn(self._backend.close())
