"""Reading text files as people have them."""

import codecs
import stat
from pathlib import Path

# UTF-32 comes first, for its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


class UnreadableError(Exception):
    """Its message is one line with the cause and the fix."""


def read_text(path: Path, max_bytes: int) -> str:
    """The text without its byte order mark, and with its line ends as they are."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError(f"{path} is not a regular file. Name a text file.")
        if status.st_size > max_bytes:
            raise UnreadableError(f"{path} is over the limit of {max_bytes >> 20} MB. Split it.")
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise UnreadableError(
            f"{path} is not valid {encoding.removesuffix('-sig').upper()} (at byte {error.start});"
            " it may be in a legacy encoding such as Windows-1252. Save it as UTF-8."
        ) from error
    if "\0" in text:
        raise UnreadableError(f"{path} is binary, or UTF-16 without a BOM. Save it as UTF-8.")
    return text
