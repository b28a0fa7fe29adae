"""Where the engine's socket is. Only its user can open it."""

import os
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from backends.interface import BackendError

IS_SUPPORTED = sys.platform != "win32"

_LONGEST_SOCKET_PATH = 100
_FIX = "Set INFILLD_RUNTIME_DIR to a private folder, or pass --standalone."


@dataclass(frozen=True)
class Address:
    """Each version has its own, so the two ends always speak the same messages."""

    folder: Path
    version: str

    @classmethod
    def of(cls, version: str) -> "Address":
        if chosen := os.environ.get("INFILLD_RUNTIME_DIR"):
            return cls(Path(chosen).absolute(), version)
        # Not XDG_RUNTIME_DIR: an editor and a terminal often disagree about it.
        temporary = "/tmp" if os.access("/tmp", os.W_OK) else tempfile.gettempdir()
        return cls(Path(temporary, f"infilld-{os.getuid()}"), version)

    def file(self, kind: str) -> Path:
        return self.folder / f"engine-{self.version}.{kind}"

    def secure(self) -> None:
        """Code goes to whoever listens here, so nobody else may be able to."""
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            link, status = self.folder.lstat(), self.folder.stat()
        except OSError as error:
            raise BackendError(f"Cannot use {self.folder} ({error.strerror}). {_FIX}") from error
        if {link.st_uid, status.st_uid} != {os.getuid()} or status.st_mode & 0o002:
            raise BackendError(f"Other users can write to {self.folder}. {_FIX}")

    def connect(self) -> socket.socket | None:
        connection = socket.socket(socket.AF_UNIX)
        connection.setblocking(False)
        try:
            with self._short_path() as path:
                connection.connect(path)
            if self.file("sock").stat().st_uid == os.getuid():
                return connection
        except OSError:
            pass
        connection.close()
        return None

    def listen(self) -> socket.socket:
        """Only for the holder of the lock, to whom any socket that is there is stale."""
        self.file("sock").unlink(missing_ok=True)
        listener = socket.socket(socket.AF_UNIX)
        with self._short_path() as path:
            listener.bind(path)
        self.file("sock").chmod(0o600)
        listener.listen(64)
        return listener

    @contextmanager
    def _short_path(self) -> Iterator[str]:
        path = self.file("sock")
        if len(bytes(path)) <= _LONGEST_SOCKET_PATH or sys.platform != "linux":
            yield str(path)
            return
        folder = os.open(self.folder, os.O_RDONLY)
        try:
            yield f"/proc/self/fd/{folder}/{path.name}"
        finally:
            os.close(folder)
