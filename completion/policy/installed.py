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


def is_installed(path: Path) -> bool:
    return bool(_INSTALLED.search(f"/{path.as_posix()}"))
