"""Text to tokens and back, such that a user's text never becomes a control token."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from backends.interface import BackendError, Marker, Rendering, Request, Text
from backends.local.llama.native import Model

_MARKER_SHAPE = re.compile(r"▁?<(?!0x)[^<>\s]{3,}>|\[[A-Z_/]{3,}\]")
# Some vocabularies define HTML tags, which are code. No tag has one of these characters.
_NOT_A_TAG = re.compile(r"[_|｜\[A-Z]")
# Merges with nothing, so it can take SentencePiece's leading space and then be dropped.
_SPACE_CATCHER = b"\x01"
# For some vocabularies llama.cpp splits text with std::regex, which recurses for each character
# of a match. A long enough word or gap overflows the stack and kills the process.
_LONGEST_RUN = 512
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{_LONGEST_RUN},}}|(?<!\s)\s{{{_LONGEST_RUN},}}")


class Vocabulary:
    def __init__(self, model: Model) -> None:
        self._model = model
        tokens = model.tokens()
        self.markers = {
            token.spelling: index
            for index, token in enumerate(tokens)
            if token.is_control or _MARKER_SHAPE.fullmatch(token.spelling)
        }
        self._marker_spellings = {index: spelling for spelling, index in self.markers.items()}
        defined = [t for t in tokens if t.is_user_defined and t.spelling in self.markers]
        silent = {token.spelling for token in defined if _NOT_A_TAG.search(token.spelling)}
        # A token without bytes is a control token: it ends generation, and healing skips it.
        self.data = [b"" if t.is_control or t.spelling in silent else t.data for t in tokens]

        by_data = sorted((i for i, data in enumerate(self.data) if data), key=self.data.__getitem__)
        self._sorted_ids = np.array(by_data, np.int32)
        self._sorted_data = [self.data[index] for index in by_data]

        spellings = [re.escape(token.spelling) for token in defined]
        self._user_defined = re.compile("|".join(spellings)) if spellings else None
        adds_space = self.spell(model.tokenize(b"a")).startswith(b" ")
        self._catcher_length = len(model.tokenize(_SPACE_CATCHER)) if adds_space else 0
        # A prompt's segments are the same on every keystroke.
        self.encode = lru_cache(maxsize=128)(self._encode)

    def spell(self, tokens: list[int]) -> bytes:
        return b"".join(self.data[token] for token in tokens)

    def starting_with(self, data: bytes) -> NDArray[np.int32]:
        first = bisect_left(self._sorted_data, data)
        return self._sorted_ids[first : bisect_left(self._sorted_data, data + b"\xff" * 8, first)]

    def spelled(self, data: bytes) -> NDArray[np.int32]:
        first = bisect_left(self._sorted_data, data)
        return self._sorted_ids[first : bisect_left(self._sorted_data, data + b"\0", first)]

    def frame(self, request: Request) -> list[int]:
        """The prompt up to the typed text. Budgets cut text, never a marker."""
        tokens = list(self._model.opening)
        for segment in request.segments:
            tokens += [self._id(segment)] if isinstance(segment, Marker) else self.fit(segment)
        return tokens

    def prompt(self, request: Request) -> list[int]:
        return self.frame(request) + self.fit(request.typed)

    def fit(self, text: Text) -> list[int]:
        tokens = self.encode(text.text, text.leading_space)
        kept = min(max(text.budget, 0), len(tokens))
        return list(tokens[:kept] if text.cut == "end" else tokens[len(tokens) - kept :])

    def render(self, request: Request) -> Rendering:
        parts: list[Marker | str] = [
            Marker(self._marker_spellings.get(token, "BOS")) for token in self._model.opening
        ]
        for segment in (*request.segments, request.typed):
            parts.append(self._text_within(segment) if isinstance(segment, Text) else segment)
        return Rendering(tuple(self.prompt(request)), tuple(parts))

    def _text_within(self, text: Text) -> str:
        return self.spell(self.fit(text)).decode(errors="replace")

    def _id(self, marker: Marker) -> int:
        if marker.spelling not in self.markers:
            raise BackendError(f"The model has no {marker.spelling} token. Set fim_format to auto.")
        return self.markers[marker.spelling]

    def _encode(self, text: str, leading_space: bool) -> tuple[int, ...]:
        tokens: list[int] = []
        for start, end in pairwise(sorted({0, *self._breaks(text), len(text)})):
            data = text[start:end].encode(errors="replace")
            if self._catcher_length and not (leading_space and start == 0):
                tokens += self._model.tokenize(_SPACE_CATCHER + data)[self._catcher_length :]
            else:
                tokens += self._model.tokenize(data)
        return tuple(tokens)

    def _breaks(self, text: str) -> Iterator[int]:
        """The places that llama.cpp must not tokenize across."""
        # It always matches user-defined tokens, so their spellings are broken in two.
        if self._user_defined:
            yield from (match.end() - 1 for match in self._user_defined.finditer(text))
        for run in _LONG_RUN.finditer(text):
            yield from range(run.start() + _LONGEST_RUN, run.end(), _LONGEST_RUN)
