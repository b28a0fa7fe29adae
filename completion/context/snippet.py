"""A part of a file, on its way into a prompt."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Snippet:
    path: str
    text: str

    @classmethod
    def of_lines(cls, path: str, by_number: Mapping[int, str]) -> "Snippet":
        return cls(path, "\n".join(by_number[number] for number in sorted(by_number)))
