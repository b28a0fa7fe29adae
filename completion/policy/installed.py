"""Where package managers put libraries."""

import re
from pathlib import Path

_INSTALLED = re.compile(
    r"""/(?:node_modules|site-packages|dist-packages)(?:/|$)
      # Go's module cache has a version in each module's name.
      |@v\d[^/]*(?:/|$)
      |/(?:registry/src|git/checkouts)/
      |/vendor/.*(?:\.go|\.rs|/Cargo\.toml)$""",
    re.VERBOSE,
)
_FROM_PACKAGE = re.compile(
    r"^.*/(?:node_modules|(?:site|dist)-packages|vendor|registry/src/[^/]+|git/checkouts)/(.+)"
    r"|/([^/]*@v\d.*)"
)


def is_installed(path: Path) -> bool:
    return bool(_INSTALLED.search(f"/{path.as_posix()}"))


def name_in_library(path: Path) -> str:
    """From its package's name on. Of a file that is in none, the name alone."""
    found = _FROM_PACKAGE.search(path.as_posix())
    return found[found.lastindex or 0] if found else path.name
