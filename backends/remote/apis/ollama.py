"""Ollama: text to `/api/generate` in raw mode, which skips the model's template."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated, Self

from pydantic import BaseModel, Field

from backends.interface import Finish, Usage
from backends.remote import estimates
from backends.remote.api import TOP_LOGPROBS, CompletionParams, ServerApi, ServerEvent
from backends.remote.apis.logprobs import TokenLogprob, token_of
from backends.remote.discovery import ModelCard, required_format
from backends.remote.http_client import IF_READABLE, Chunk, HttpClient
from backends.remote.text_prompts import TextEncoder

# For releases that do not say how they loaded the model.
_ASSUMED_WINDOW = 2048
# GGUF's token types.
_CONTROL, _USER_DEFINED = 3, 4
# Some vocabularies define HTML tags and runs of spaces, which are code.
_NOT_CODE = re.compile(r"<.*[_|｜\[A-Z].*>")
# After about this many equal tokens, Ollama ends the stream without a word.
_MOST_REPEATS = 30
# A large vocabulary comes with its merges and scores.
_MOST_SHOWN_MB = 64


class _Vocabulary(BaseModel):
    tokens: list[str] = Field(alias="tokenizer.ggml.tokens", min_length=1)
    types: list[int] = Field([], alias="tokenizer.ggml.token_type")

    def markers(self, known: list[str]) -> list[str]:
        special = [
            token
            for token, kind in zip(self.tokens, self.types, strict=False)
            if kind == _CONTROL or (kind == _USER_DEFINED and _NOT_CODE.fullmatch(token))
        ]
        return sorted({*special, *set(known).intersection(self.tokens)})


class _Shown(BaseModel):
    # Only a GGUF has one, and a safetensors or a cloud model none.
    vocabulary: Annotated[_Vocabulary | None, IF_READABLE] = Field(None, alias="model_info")


class _Loaded(BaseModel):
    name: str
    context_length: int = 0


class _Running(BaseModel):
    models: list[_Loaded]


class _Chunk(Chunk):
    done: bool
    response: str = ""
    logprobs: tuple[TokenLogprob, ...] = ()
    done_reason: str = ""
    prompt_eval_count: int = 0

    @property
    def is_progress(self) -> bool:
        return bool(self.response)


class Ollama(ServerApi):
    @classmethod
    async def connect(cls, http: HttpClient, card: ModelCard) -> Self:
        asked = {"model": card.id, "verbose": True}
        shown = await http.ask("/api/show", _Shown, asked, most_mb=_MOST_SHOWN_MB)
        if vocabulary := shown.vocabulary:
            markers = vocabulary.markers(http.endpoint.known_markers)
            encoder = TextEncoder(markers, estimates.ByVocabulary(vocabulary.tokens))
        else:
            encoder = TextEncoder(required_format(card, http.endpoint).markers, estimates.by_shape)
        # Asking for a window would reload the model for everybody, so it is loaded as it is set.
        await http.ask("/api/generate", _Chunk, {"model": card.id, "stream": False})
        running = await http.ask("/api/ps", _Running)
        names = (card.id, f"{card.id}:latest")
        windows = [each.context_length for each in running.models if each.name in names]
        return cls(http, card, encoder, min(windows, default=0) or _ASSUMED_WINDOW)

    async def _stream(self, params: CompletionParams) -> AsyncGenerator[ServerEvent, None]:
        body = {
            "model": self.card.id,
            "prompt": params.prompt,
            "raw": True,
            # Else it would cut a long prompt's start, and the first marker with it.
            "truncate": False,
            "logprobs": True,
            "top_logprobs": TOP_LOGPROBS,
            "options": {
                "num_predict": params.max_tokens,
                "stop": params.stops,
                "temperature": 0,
                "repeat_penalty": 1,
                "frequency_penalty": 0,
                "presence_penalty": 0,
            },
        }
        is_done, last, repeats = False, "", 0
        async with aclosing(self.http.stream("/api/generate", _Chunk, body)) as chunks:
            async for chunk in chunks:
                if not chunk:
                    yield Finish("stop")
                    return
                if chunk.response:
                    yield token_of(chunk.response, chunk.logprobs)
                repeats = repeats + 1 if chunk.response.strip() == last else 0
                last = chunk.response.strip()
                if is_done := chunk.done:
                    yield Usage(chunk.prompt_eval_count)
                    yield Finish("length" if chunk.done_reason == "length" else "stop")
        if not is_done and repeats >= _MOST_REPEATS - 1:
            yield Finish("length")
