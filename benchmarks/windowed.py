"""Puts passages in an editor, sending the smallest edit each time."""

from pathlib import Path

from backends.tokens import shared_ends
from benchmarks.corpus import Passage
from harness.editor import CARET, Buffer, Editor


class Windowed:
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.buffer: Buffer
        self._buffers: dict[Path, Buffer] = {}

    def show(self, passage: Passage, before: str, after: str) -> Buffer:
        if buffer := self._buffers.get(passage.path):
            old, new = buffer.text, before + after
            start, kept = shared_ends(old, new)
            if old != new:
                buffer.replace(start, len(old) - kept, new[start : len(new) - kept])
            buffer.caret = len(before)
        else:
            uri, language = passage.path.as_uri(), passage.package.language
            buffer = self._buffers[passage.path] = self.editor.open(
                before + CARET + after, uri, language
            )
        self.buffer = buffer
        return buffer

    @property
    def last_cost(self) -> dict[str, int]:
        messages = reversed(self.editor.client.received)
        status = next(m for m in messages if m.get("method") == "infilld/didChangeStatus")
        return status["params"]["last_request"]
