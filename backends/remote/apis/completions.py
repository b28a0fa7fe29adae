"""OpenAI's `/v1/completions`, streamed. Its `suffix` would apply a template, and is never sent."""

from collections.abc import AsyncGenerator, Collection
from contextlib import aclosing

from pydantic import BaseModel

from backends.interface import Finish, Usage
from backends.remote.api import TOP_LOGPROBS, CompletionParams, ServerApi, ServerEvent, ServerToken
from backends.remote.apis.logprobs import Logprobs, token_of
from backends.remote.http_client import Body

# Standard, but not taken by every server.
DETAILS: Body = {"logprobs": TOP_LOGPROBS, "stream_options": {"include_usage": True}}


class _Choice(BaseModel):
    text: str
    logprobs: Logprobs | None = None
    finish_reason: str | None = None


class _PromptDetails(BaseModel):
    cached_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    prompt_tokens_details: _PromptDetails | None = None


class _Chunk(BaseModel):
    choices: list[_Choice]
    usage: _Usage | None = None


async def completions(
    api: ServerApi, params: CompletionParams, more: Body
) -> AsyncGenerator[ServerEvent, None]:
    body = {
        "model": api.card.id,
        "prompt": params.prompt,
        "max_tokens": params.max_tokens,
        "temperature": 0,
        "frequency_penalty": 0,
        "presence_penalty": 0,
        "stream": True,
        **more,
    }
    async with aclosing(api.http.stream("/v1/completions", _Chunk, body)) as chunks:
        async for chunk in chunks:
            if (usage := chunk.usage) and usage.prompt_tokens:
                details = usage.prompt_tokens_details or _PromptDetails()
                yield Usage(usage.prompt_tokens, details.cached_tokens or 0)
            for choice in chunk.choices[:1]:
                for token in _tokens_in(choice, api.encoder.markers):
                    yield token
                if choice.finish_reason:
                    yield Finish("length" if choice.finish_reason == "length" else "stop")


def _tokens_in(choice: _Choice, markers: Collection[str]) -> list[ServerToken]:
    """Servers drop control tokens from the text, but still score them."""
    logprobs = choice.logprobs or Logprobs()
    steps = logprobs.steps
    for index, step in enumerate(steps):
        # In the lists' shape, half of a character has no spelling either.
        is_silent = bool(logprobs.content) and not (step.token or choice.text)
        if step.token in markers or is_silent:
            before = "".join(earlier.token for earlier in steps[:index])
            kept = [token_of(before, steps[:index])] if before else []
            return [*kept, ServerToken("")]
    return [token_of(choice.text, steps)] if choice.text else []
