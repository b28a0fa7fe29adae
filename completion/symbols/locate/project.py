from pathlib import Path
from typing import NamedTuple


class Project(NamedTuple):
    """The cursor's file decides which environment, or which version of a library, is meant."""

    root: Path
    file: Path

    @property
    def folders(self) -> list[Path]:
        """From the file's up to the root."""
        return [folder for folder in self.file.parents if folder.is_relative_to(self.root)]
