"""Prompts as token ids from the server's tokenizer, where text cannot become a control token."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from itertools import chain
from typing import Protocol, Self, TypeVar

from backends.interface import BackendError, Marker, Rendering, Request, Segment, Text
from backends.remote.engine import Prompt
from backends.remote.spellings import Spellings, split_at

Item = TypeVar("Item")

_TEXTS_KEPT = 256
_AT_ONCE = 4
# Merges with nothing, so it can take SentencePiece's leading space and then be dropped.
_SPACE_CATCHER = "\x01"
# A much longer word or gap can overflow the stack of llama.cpp, and kill the team's server.
_LONG_RUN = re.compile(r"\S{512}(?=\S)|\s{512}(?=\s)")


class Tokenizer(Protocol):
    async def tokenize(self, text: str, *, as_marker: bool = False) -> list[int]: ...

    async def opening(self) -> list[int]:
        """What the model wants at the start of every prompt."""

    async def detokenize(self, tokens: Sequence[int]) -> str: ...


class TokenPrompts:
    def __init__(
        self, tokenizer: Tokenizer, markers: dict[str, int], opening: list[int], caught: list[int]
    ) -> None:
        self.markers = markers
        self._tokenizer = tokenizer
        self._opening = opening
        self._catcher_length = len(caught) if len(caught) > 1 else 0
        self._spellings = Spellings(markers)
        # A prompt's segments are the same on every keystroke.
        self._kept: OrderedDict[str, list[int]] = OrderedDict()

    @classmethod
    async def discover(cls, tokenizer: Tokenizer, candidates: Sequence[str]) -> Self:
        """The model has those of the `candidates` that are one token."""
        caught = await tokenizer.tokenize(_SPACE_CATCHER)
        spelled = await _each(lambda each: tokenizer.tokenize(each, as_marker=True), candidates)
        markers = {
            spelling: tokens[-1]
            for spelling, tokens in zip(candidates, spelled, strict=True)
            if tokens and tokens[:-1] in ([], caught[:-1])
        }
        return cls(tokenizer, markers, await tokenizer.opening(), caught)

    async def count(self, texts: Sequence[str]) -> list[int]:
        return [len(await self._encode(text, leading_space=False)) for text in texts]

    async def build(self, request: Request) -> Prompt:
        parts = [await self._fit(segment) for segment in (*request.segments, request.typed)]
        tokens = [*self._opening, *chain.from_iterable(parts)]
        return Prompt(tokens, len(tokens))

    async def render(self, request: Request) -> Rendering:
        parts: list[Marker | str] = [Marker("BOS") for _ in self._opening]
        for segment in (*request.segments, request.typed):
            parts.append(await self._as_read(segment) if isinstance(segment, Text) else segment)
        fitted = [await self._fit(segment) for segment in (*request.segments, request.typed)]
        return Rendering((*self._opening, *chain.from_iterable(fitted)), tuple(parts))

    async def _as_read(self, text: Text) -> str:
        tokens = await self._fit(text)
        is_whole = tokens == await self._encode(text.text, leading_space=text.leading_space)
        return text.text if is_whole else await self._tokenizer.detokenize(tokens)

    async def _fit(self, segment: Segment) -> list[int]:
        if isinstance(segment, Marker):
            if segment.spelling not in self.markers:
                raise BackendError(f"The model has no {segment.spelling}. Set fim_format to auto.")
            return [self.markers[segment.spelling]]
        tokens = await self._encode(segment.text, leading_space=segment.leading_space)
        kept = min(max(segment.budget, 0), len(tokens))
        return tokens[:kept] if segment.cut == "end" else tokens[len(tokens) - kept :]

    async def _encode(self, text: str, *, leading_space: bool) -> list[int]:
        """Servers match some markers whatever they are told, so each is sent in two halves."""
        breaks = [*self._spellings.breaks(text), *(run.end() for run in _LONG_RUN.finditer(text))]

        async def encode(numbered: tuple[int, str]) -> list[int]:
            index, part = numbered
            if self._catcher_length and (index or not leading_space):
                return (await self._tokenize(_SPACE_CATCHER + part))[self._catcher_length :]
            return await self._tokenize(part)

        return [*chain.from_iterable(await _each(encode, enumerate(split_at(text, breaks))))]

    async def _tokenize(self, text: str) -> list[int]:
        if text not in self._kept:
            self._kept[text] = await self._tokenizer.tokenize(text)
        self._kept.move_to_end(text)
        if len(self._kept) > _TEXTS_KEPT:
            self._kept.popitem(last=False)
        return self._kept[text]


async def _each(
    work: Callable[[Item], Awaitable[list[int]]], items: Iterable[Item]
) -> list[list[int]]:
    """A few at a time, to spare both the round trips and the server."""
    waiting, done = list(items), list[list[int]]()
    for start in range(0, len(waiting), _AT_ONCE):
        done += await asyncio.gather(*map(work, waiting[start : start + _AT_ONCE]))
    return done
