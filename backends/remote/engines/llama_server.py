"""llama.cpp's server: token ids to `/completion`, healed by a grammar."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote

from pydantic import BaseModel

from backends.interface import Finish, Usage
from backends.remote.catalogue import Card
from backends.remote.engine import RIVALS, Healing, Order, Reply, Token
from backends.remote.engines.logprobs import Scored, token_of
from backends.remote.faults import cut_off
from backends.remote.link import Link
from backends.remote.token_prompts import TokenPrompts


class _Slot(BaseModel):
    n_ctx: int


class _Properties(BaseModel):
    default_generation_settings: _Slot


class _Tokens(BaseModel):
    tokens: list[int]


class _Text(BaseModel):
    content: str


class _Progress(BaseModel):
    total: int
    cache: int


class _Chunk(BaseModel):
    stop: bool
    content: str = ""
    tokens: list[int] = []
    completion_probabilities: list[Scored] = []
    prompt_progress: _Progress | None = None
    stop_type: str = ""


@dataclass(frozen=True)
class _Tokenizer:
    link: Link
    model: str

    async def tokenize(self, text: str, *, as_marker: bool = False) -> list[int]:
        return await self._ask(content=text, parse_special=as_marker)

    async def opening(self) -> list[int]:
        return await self._ask(content="", add_special=True)

    async def detokenize(self, tokens: Sequence[int]) -> str:
        body = {"model": self.model, "tokens": tokens}
        return (await self.link.ask("/detokenize", _Text, body)).content

    async def _ask(self, **fields: object) -> list[int]:
        return (await self.link.ask("/tokenize", _Tokens, {"model": self.model, **fields})).tokens


@dataclass(frozen=True)
class LlamaServer:
    link: Link
    model: str
    prompts: TokenPrompts
    window: int
    healings: tuple[Healing, ...] = ("forced",)

    @classmethod
    async def connect(cls, link: Link, card: Card) -> Self:
        properties = await link.ask(f"/props?model={quote(card.id)}", _Properties)
        tokenizer = _Tokenizer(link, card.id)
        prompts = await TokenPrompts.discover(tokenizer, link.endpoint.known_markers)
        return cls(link, card.id, prompts, properties.default_generation_settings.n_ctx)

    async def complete(self, order: Order) -> AsyncGenerator[Reply, None]:
        body = {
            "model": self.model,
            "prompt": order.prompt.content,
            "n_predict": order.max_tokens,
            "grammar": _starting_with(order.forced) if order.forced else "",
            # Naming the samplers leaves out any penalty that the server was started with.
            "samplers": ["top_k"],
            "top_k": 1,
            "n_probs": RIVALS,
            "cache_prompt": True,
            "stream": True,
            "return_progress": True,
            # Else the last chunk repeats the whole prompt.
            "response_fields": ["stop", "stop_type"],
        }
        markers = self.prompts.markers
        stops, is_finished = {markers[each] for each in order.stops if each in markers}, False
        async with aclosing(self.link.stream("/completion", _Chunk, body)) as chunks:
            async for chunk in chunks:
                if progress := chunk.prompt_progress:
                    yield Usage(progress.total, progress.cache)
                elif chunk.stop:
                    is_finished = True
                    yield Finish("length" if chunk.stop_type == "limit" else "stop")
                elif stops.intersection(chunk.tokens):
                    yield Token("")
                else:
                    yield token_of(chunk.content, chunk.completion_probabilities)
        if not is_finished:
            raise cut_off(self.link.endpoint)


def _starting_with(text: str) -> str:
    literal = "".join(f"\\U{ord(character):08X}" for character in text)
    return f'root ::= "{literal}" .*'
