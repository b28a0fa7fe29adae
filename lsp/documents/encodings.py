"""The units in which a client counts columns."""

from collections.abc import Iterable
from enum import StrEnum


class Encoding(StrEnum):
    UTF8 = "utf-8"
    UTF16 = "utf-16"
    UTF32 = "utf-32"

    @classmethod
    def first_of(cls, offered: Iterable[str]) -> "Encoding":
        return next((cls(name) for name in offered if name in list(cls)), cls.UTF16)

    def width(self, text: str) -> int:
        if self is Encoding.UTF32 or text.isascii():
            return len(text)
        return len(text.encode()) if self is Encoding.UTF8 else len(text.encode("utf-16-le")) // 2

    def head(self, text: str, width: int) -> str:
        """The whole characters within the first `width` units."""
        if self is Encoding.UTF32 or text.isascii():
            return text[:width]
        codec, unit_bytes = ("utf-8", 1) if self is Encoding.UTF8 else ("utf-16-le", 2)
        return text[:width].encode(codec)[: width * unit_bytes].decode(codec, "ignore")
