"""Framed messages on standard input and output."""

import os
import re
import sys
from collections.abc import Iterator
from typing import BinaryIO

MAX_MESSAGE_BYTES = 256 * 2**20

_HEADER = re.compile(rb"([\w-]+): *(.*?)\s*\n")


class BrokenFrameError(Exception):
    """After it, the start of the next message cannot be found."""


def claim_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Private copies of both streams. Whatever else prints, native code too, reaches stderr."""
    sys.stdout.flush()
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return incoming, outgoing


def read_messages(stream: BinaryIO) -> Iterator[bytes]:
    while (length := _read_headers(stream)) is not None:
        body = stream.read(length)
        if len(body) < length:
            raise BrokenFrameError("the input ended inside a message")
        yield body


def _read_headers(stream: BinaryIO) -> int | None:
    """The next message's length, or None at the end of the input."""
    headers: dict[bytes, bytes] = {}
    while line := stream.readline(1024):
        if header := _HEADER.fullmatch(line):
            headers[header[1].lower()] = header[2]
        elif line.strip():
            raise BrokenFrameError("expected a header; the last Content-Length may be wrong")
        elif headers:
            return _checked_length(headers.get(b"content-length", b""))
    return None


def _checked_length(value: bytes) -> int:
    if not value.isdigit():
        raise BrokenFrameError("a message has no valid Content-Length")
    if int(value) > MAX_MESSAGE_BYTES:
        raise BrokenFrameError(f"a message is over the limit of {MAX_MESSAGE_BYTES >> 20} MB")
    return int(value)
