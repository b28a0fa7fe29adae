"""The many ways in which editors spell one file."""

import re
from collections.abc import Hashable
from functools import lru_cache
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from pygls.uris import to_fs_path

_DRIVE = re.compile(r"file:/*([a-z])(?::|%3A|\|)(?=/|\\|%5C|$)", re.IGNORECASE)


def file_path(uri: str) -> Path | None:
    """None for `untitled:` and the like, and for Neovim's unnamed `file://`."""
    if drive := _DRIVE.match(uri):
        uri = f"file:///{drive[1]}:" + re.sub(r"(?i)\\|%5C", "/", uri[drive.end() :])
    try:
        path = to_fs_path(re.sub(r"(?i)^file://localhost/", "file:///", uri))
    except ValueError:
        return None
    # Off Windows, `c:/project` would start in the current folder.
    return Path("/", path) if path and "\0" not in path else None


def name_of(uri: str) -> str:
    """For a document that is no file."""
    return PurePosixPath(unquote(re.sub(r"^[\w+.-]+:|[?#].*", "", uri))).name or "untitled"


@lru_cache(maxsize=256)
def identity(uri: str) -> Hashable:
    """Equal for all spellings of one document. A fragment may name a notebook's cell."""
    return file_path(uri) or uri, re.sub(r"^[^?#]*", "", uri)
