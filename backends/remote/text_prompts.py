"""Prompts as text, for servers that take nothing else. A user's markers are broken in two."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from backends.interface import Marker, Rendering, Request, Text
from backends.remote.spellings import Spellings
from backends.tokens import split_at

# A zero-width space. The model may copy it from the prompt.
BREAKER = "\u200b"


@dataclass(frozen=True)
class TextPrompt:
    text: str
    # An estimate, in tokens.
    length: int
    # For a server that takes it apart from the text.
    suffix: str = ""


class TextEncoder:
    def __init__(self, markers: Collection[str], estimate: Callable[[str], int]) -> None:
        self.markers = markers
        self._spellings = Spellings(markers)
        # A prompt's segments are the same on every keystroke.
        self._count = lru_cache(maxsize=128)(lambda text: estimate(self._neutralised(text)))

    async def count(self, texts: Sequence[str]) -> list[int]:
        return [self._count(text) for text in texts]

    async def encode(self, request: Request) -> TextPrompt:
        rendering = await self.render(request)
        length = sum(1 if isinstance(p, Marker) else self._count(p) for p in rendering.parts)
        return TextPrompt(rendering.marked("{}"), length)

    async def render(self, request: Request) -> Rendering:
        parts: list[Marker | str] = []
        text = ""
        for segment in request.segments:
            if isinstance(segment, Marker):
                # Neighbouring texts are joined first, since they could spell a marker together.
                parts += [self._neutralised(text), segment]
                text = ""
            else:
                text += self._fit(segment)
        parts.append(self._neutralised(text + self._fit(request.typed)))
        return Rendering((), tuple(parts))

    def _fit(self, segment: Text) -> str:
        text, budget = segment.text, max(segment.budget, 0)
        while (tokens := self._count(text)) > budget:
            length = len(text) * budget // tokens
            text = text[:length] if segment.cut == "end" else text[len(text) - length :]
        return text

    def _neutralised(self, text: str) -> str:
        return BREAKER.join(split_at(text, self._spellings.breaks(text)))
