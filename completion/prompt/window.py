"""Choosing as many whole lines as fit a budget of tokens."""

from dataclasses import dataclass
from typing import Literal

from backends.interface import Backend

# No text has more characters a token than this, over the length of a budget.
CHARACTERS_PER_TOKEN = 8


@dataclass(frozen=True)
class Window:
    text: str
    tokens: int


async def fit(backend: Backend, text: str, budget: int, cut: Literal["start", "end"]) -> Window:
    """Guesses a length from the tokens counted so far, so two or three counts settle it."""
    length = budget * CHARACTERS_PER_TOKEN
    while True:
        text = _last(text, length) if cut == "start" else _first(text, length)
        (tokens,) = await backend.count([text])
        if tokens <= budget:
            return Window(text, tokens)
        length = int(len(text) * 0.97 * budget / tokens)


def _last(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    start = len(text) - length
    line = text.find("\n", start - 1, start + length // 2) + 1
    return text[line or start :]


def _first(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    return text[: text.rfind("\n", length // 2, length) + 1 or length]
