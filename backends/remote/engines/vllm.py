"""vLLM: token ids to `/v1/completions`, stopped by id."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

from pydantic import BaseModel

from backends.remote.catalogue import Card
from backends.remote.engine import Healing, Order, Reply
from backends.remote.engines.completions import DETAILS, completions
from backends.remote.link import Link
from backends.remote.token_prompts import TokenPrompts


class _Tokens(BaseModel):
    tokens: list[int]
    max_model_len: int


class _Text(BaseModel):
    prompt: str


@dataclass(frozen=True)
class _Tokenizer:
    link: Link
    model: str

    async def tokenize(self, text: str, *, as_marker: bool = False) -> list[int]:
        """vLLM always matches markers."""
        return (await self.ask(text, with_opening=False)).tokens

    async def opening(self) -> list[int]:
        opened, bare = await self.ask("a", with_opening=True), await self.tokenize("a")
        return list(takewhile(lambda token: token not in bare, opened.tokens))

    async def detokenize(self, tokens: Sequence[int]) -> str:
        body = {"model": self.model, "tokens": tokens}
        return (await self.link.ask("/detokenize", _Text, body)).prompt

    async def ask(self, text: str, *, with_opening: bool) -> _Tokens:
        body = {"model": self.model, "prompt": text, "add_special_tokens": with_opening}
        return await self.link.ask("/tokenize", _Tokens, body)


@dataclass(frozen=True)
class Vllm:
    link: Link
    model: str
    prompts: TokenPrompts
    window: int
    # The server compiles each new pattern, so one is sent only when the model needs it.
    healings: tuple[Healing, ...] = ("hoped", "forced")

    @classmethod
    async def connect(cls, link: Link, card: Card) -> Self:
        tokenizer = _Tokenizer(link, card.id)
        window = (await tokenizer.ask("a", with_opening=False)).max_model_len
        prompts = await TokenPrompts.discover(tokenizer, link.endpoint.known_markers)
        return cls(link, card.id, prompts, window)

    def complete(self, order: Order) -> AsyncGenerator[Reply, None]:
        markers = self.prompts.markers
        more = {
            **DETAILS,
            "stop_token_ids": [markers[each] for each in order.stops if each in markers],
            "skip_special_tokens": False,
            # Else the model's generation_config.json sets it.
            "repetition_penalty": 1.0,
        }
        if order.forced:
            more["structured_outputs"] = {"regex": _starting_with(order.forced)}
        return completions(self.link, self.model, order, markers, more)


def _starting_with(text: str) -> str:
    escaped = (c if c.isalnum() or not c.isascii() else f"\\x{ord(c):02x}" for c in text)
    return "".join(escaped) + r"[\s\S]*"
