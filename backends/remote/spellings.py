"""Finds where a user's text spells something that a server could take for a control token."""

import re
from collections.abc import Iterable

# Not every server lists its special tokens, so these shapes count in any model.
_USUAL = (
    r"<[|｜][^<>\s]{1,64}[|｜]>",
    r"<\[[^<>\s]{1,64}\]>",
    r"</?(?:s|bos|pad|unk|think|tool_call|tool_response)>",
    r"\[/?INST\]",
    r"\[img-\d+\]",
)


class Spellings:
    def __init__(self, markers: Iterable[str]) -> None:
        own = [re.escape(marker.removeprefix("▁")) for marker in markers if len(marker) > 2]
        self._pattern = re.compile(f"(?=(?:{'|'.join((*own, *_USUAL))}))")

    def breaks(self, text: str) -> list[int]:
        """A place inside each spelling."""
        return [found.start() + 1 for found in self._pattern.finditer(text)]
