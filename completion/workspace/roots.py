"""Which project a file belongs to."""

from pathlib import Path


def root_of(file: Path) -> Path:
    """The file's git root, else its folder."""
    return next((folder for folder in file.parents if _is_git_root(folder)), file.parent)


def _is_git_root(folder: Path) -> bool:
    try:
        return (folder / ".git").exists()
    except OSError:
        return False
