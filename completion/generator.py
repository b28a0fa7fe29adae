"""From a cursor to the model's answer: prompt → bytes → stop → clean."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Literal

from backends.interface import Backend, ModelInfo, Piece, Request
from completion import clean, policy
from completion.answer import Answer, Cost
from completion.cursor import Cursor
from completion.options import Options
from completion.output import Output
from completion.prompt import sizing
from completion.prompt.families import family_of, stop_spellings
from completion.prompt.frame import Prompt
from completion.prompt.framing import Shape
from completion.prompt.planner import Planner
from completion.stream import Stream
from completion.suggestion import Suggestion

Occasion = Literal["invoked", "typing", "idle"]

# A fuller prompt is worth the wait for this many more tokens.
_PATIENCE_TOKENS = 8


@dataclass(frozen=True)
class Generated:
    prompt: Prompt
    draft: Suggestion
    answer: Answer


class Generator:
    def __init__(self, backend: Backend, repository: str) -> None:
        self._backend = backend
        self._repository = repository
        self._planner = Planner(backend)
        self._stream: Stream | None = None
        self.last_request: Request | None = None

    async def requests_at(
        self, cursor: Cursor, model: ModelInfo, options: Options
    ) -> tuple[Prompt, list[Request]]:
        """One request for each of the frame's layouts, the fullest first."""
        family = family_of(model, options.fim_format)
        max_tokens = min(options.max_tokens, model.window // 2)
        wanted_tokens = options.context_tokens or sizing.context_tokens(model)
        shape = Shape(
            family,
            min(wanted_tokens, model.window - max_tokens),
            options.suffix_share,
            self._repository,
            sizing.sketch_tokens(model),
        )
        prompt = await self._planner.prompt_at(cursor, shape)
        stops = (*family.frame_markers, *family.file_markers, *family.ends)
        return prompt, [
            Request(layout.segments, prompt.typed, layout.cache_key, max_tokens, stops)
            for layout in prompt.frame.layouts
        ]

    async def generate(
        self, cursor: Cursor, model: ModelInfo, options: Options, occasion: Occasion
    ) -> Generated:
        invoked = occasion == "invoked"
        deadline = None if invoked else asyncio.get_running_loop().time() + options.max_ms / 1000
        prompt, requests = await self.requests_at(cursor, model, options)
        request = requests[0] if invoked else await self._soonest(requests)
        if occasion != "idle":
            self.last_request = request
        request = replace(request, background=occasion == "idle")
        stream, lead = self._stream_for(request, may_adopt=model.repeatable and not invoked)

        stops = stop_spellings(family_of(model, options.fim_format), model)
        output = Output(cursor, policy.scope_at(cursor, options, invoked=invoked), stops)
        generated = await _fill(output, stream, lead or 0, deadline)
        usage = stream.usage
        cached = usage.cached_tokens if lead is None else usage.prompt_tokens
        cost = Cost(usage.prompt_tokens, cached, generated)
        answer = Answer(clean.fitted(output.draft, cursor), model.backend, str(output.ending), cost)
        return Generated(prompt, output.draft, answer)

    async def warm(self, cursor: Cursor, model: ModelInfo, options: Options) -> None:
        """Reads the layout that can answer soonest, and then the full one."""
        _, requests = await self.requests_at(cursor, model, options)
        for request in dict.fromkeys([await self._soonest(requests), requests[0]]):
            reading = replace(request, max_tokens=0, background=True)
            stream, _ = self._stream_for(reading, may_adopt=True)
            async for _event in stream.read():
                pass

    async def _soonest(self, requests: list[Request]) -> Request:
        """The fullest of those that are about as quick to read as the quickest."""
        if len(requests) == 1:
            return requests[0]
        unread = await self._backend.unread(requests)
        bearable = 1.3 * min(unread) + _PATIENCE_TOKENS
        return next(r for r, tokens in zip(requests, unread, strict=True) if tokens <= bearable)

    def _stream_for(self, request: Request, *, may_adopt: bool) -> tuple[Stream, int | None]:
        """With the bytes of it that have been typed, if it is adopted."""
        if old := self._stream:
            if may_adopt and (lead := old.lead_over(request)) is not None:
                return old, lead
            old.give_way()
        self._stream = Stream(self._backend, request)
        return self._stream, None


async def _fill(output: Output, stream: Stream, lead: int, deadline: float | None) -> int:
    """Returns the number of tokens that it took."""
    generated = 0
    try:
        async with asyncio.timeout(None) as limit, aclosing(stream.read(lead)) as events:
            async for event in events:
                if isinstance(event, Piece):
                    generated += 1
                    output.feed(event.data)
                else:
                    output.end(event.reason)
                if output.is_over:
                    break
                if output.has_whole_line:
                    limit.reschedule(deadline)
    except TimeoutError:
        output.end("time")
    return generated
