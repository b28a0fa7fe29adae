"""Reading text files as people have them."""

import stat
from contextlib import suppress
from pathlib import Path

# These are spelled in ASCII bytes, so valid UTF-8 could be taken for them.
_ESCAPED = ("iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext")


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
    import chardet  # Not before it is needed: `initialize` must not wait for it.

    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_ESCAPED,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )
    # It names none for ASCII with control characters, such as a script's colour codes.
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := data.decode(found["encoding"] or "ascii")):
            return text
    raise UnreadableError(f"{path} is binary, or damaged text. Name a text file, or save it anew.")
