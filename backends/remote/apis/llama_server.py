"""llama.cpp's server: token ids to `/completion`, healed by a grammar."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Self
from urllib.parse import quote

from pydantic import AliasPath, BaseModel, Field

from backends.interface import Finish, Usage
from backends.remote.api import TOP_LOGPROBS, CompletionParams, ServerApi, ServerEvent, ServerToken
from backends.remote.apis.logprobs import TokenLogprob, token_of
from backends.remote.discovery import ModelCard
from backends.remote.http_client import Body, Chunk, HttpClient
from backends.remote.tokenizer import ServerTokenizer, Special
from backends.tokens import TokenEncoder


class _Properties(BaseModel):
    window: int = Field(validation_alias=AliasPath("default_generation_settings", "n_ctx"))


class _Progress(BaseModel):
    total: int
    cache: int
    # Tells a slow prefill from a keep-alive.
    processed: int = 0


class _Chunk(Chunk):
    stop: bool
    content: str = ""
    tokens: tuple[int, ...] = ()
    completion_probabilities: tuple[TokenLogprob, ...] = ()
    prompt_progress: _Progress | None = None
    stop_type: str = ""

    @property
    def is_progress(self) -> bool:
        return bool(self.content or self.tokens or self.prompt_progress)


class LlamaServer(ServerApi):
    encoder: TokenEncoder
    healings = ("forced",)

    @classmethod
    async def connect(cls, http: HttpClient, card: ModelCard) -> Self:
        properties = await http.ask(f"/props?model={quote(card.id)}", _Properties)
        encoder = await ServerTokenizer(http, card.id, _tokenize_fields).discover()
        return cls(http, card, encoder, properties.window)

    async def _stream(self, params: CompletionParams) -> AsyncGenerator[ServerEvent, None]:
        body = {
            "model": self.card.id,
            "prompt": params.prompt,
            "n_predict": params.max_tokens,
            "grammar": _starting_with(params.forced) if params.forced else "",
            # Naming the samplers leaves out any penalty that the server was started with.
            "samplers": ["top_k"],
            "top_k": 1,
            "n_probs": TOP_LOGPROBS,
            "cache_prompt": True,
            "stream": True,
            "return_progress": True,
            # Else the last chunk repeats the whole prompt.
            "response_fields": ["stop", "stop_type"],
        }
        stops = set(self.encoder.ids_of(params.stops))
        async with aclosing(self.http.stream("/completion", _Chunk, body)) as chunks:
            async for chunk in chunks:
                if not chunk:
                    yield Finish("stop")
                elif progress := chunk.prompt_progress:
                    yield Usage(progress.total, progress.cache)
                elif chunk.stop:
                    yield Finish("length" if chunk.stop_type == "limit" else "stop")
                elif stops.intersection(chunk.tokens):
                    yield ServerToken("")
                else:
                    yield token_of(chunk.content, chunk.completion_probabilities)


def _tokenize_fields(text: str, special: Special) -> Body:
    wanted = {"parse_special": special == "markers", "add_special": special == "opening"}
    return {"content": text, **wanted}


def _starting_with(text: str) -> str:
    literal = "".join(f"\\U{ord(character):08X}" for character in text)
    return f'root ::= "{literal}" .*'
