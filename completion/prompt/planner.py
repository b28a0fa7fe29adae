"""Keeps the frames of the last few places, and finds the one that fits a cursor."""

from collections import deque

from backends.interface import Backend, Text
from completion.prompt.frame import Frame, Prompt
from completion.prompt.framing import Shape, new_prompt
from completion.text.cursor import CursorContext

_FRAMES_KEPT = 12


class Planner:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._recent: deque[tuple[Shape, Frame]] = deque(maxlen=_FRAMES_KEPT)

    async def prompt_at(
        self, cursor: CursorContext, shape: Shape, *, has_others: bool = False
    ) -> Prompt:
        frames = [f for s, f in reversed(self._recent) if s == shape and f.path == cursor.path]
        for frame in frames:
            typed = frame.typed_at(cursor)
            if typed and await self._fits(typed):
                self._remember(shape, frame)
                return Prompt(frame, typed)
        last = frames[0] if frames else None
        prompt = await new_prompt(self._backend, shape, cursor, last, has_others=has_others)
        self._remember(shape, prompt.frame)
        return prompt

    async def _fits(self, typed: Text) -> bool:
        # No token is shorter than a byte, so short text needs no counting.
        if len(typed.text.encode(errors="replace")) <= typed.budget:
            return True
        return (await self._backend.count([typed.text]))[0] <= typed.budget

    def _remember(self, shape: Shape, frame: Frame) -> None:
        if (shape, frame) in self._recent:
            self._recent.remove((shape, frame))
        self._recent.append((shape, frame))
