"""A request's way through the rooms: cursor → prompt → bytes → stop → clean → suggestion."""

import asyncio
import time
from contextlib import aclosing
from dataclasses import dataclass

from backends.interface import (
    Backend,
    BackendError,
    Finish,
    ModelInfo,
    Piece,
    Rendering,
    Request,
    Usage,
)
from completion import clean, lookup, policy
from completion.cursor import Cursor
from completion.options import Options
from completion.output import Output
from completion.prompt.families import family_of, stop_spellings
from completion.prompt.framing import Shape
from completion.prompt.planner import Planner
from completion.suggestion import Suggestion

_LOADED_MODEL_ANSWERS_S = 0.02


@dataclass(frozen=True)
class Cost:
    prompt_tokens: int = 0
    cached_tokens: int = 0
    generated_tokens: int = 0
    ms: float = 0.0


@dataclass(frozen=True)
class Answer:
    suggestion: Suggestion | None
    backend: str
    finish_reason: str
    cost: Cost


class Completer:
    def __init__(self, backend: Backend, options: Options, repository: str) -> None:
        self.options = options
        self._backend = backend
        self._repository = repository
        self._planner = Planner(backend)
        self._last_request: Request | None = None

    async def check(self) -> ModelInfo:
        """Waits for the model, and raises `BackendError` if it cannot fill in the middle."""
        model = await self._backend.describe()
        family_of(model, self.options.fim_format)
        return model

    async def render(self, cursor: Cursor) -> Rendering:
        return await self._backend.render(await self._request(cursor, await self.check()))

    async def render_last(self) -> Rendering | None:
        return await self._backend.render(self._last_request) if self._last_request else None

    async def complete(self, cursor: Cursor, *, invoked: bool) -> Answer:
        options = self.options
        if not policy.is_wanted(cursor, options, invoked=invoked):
            return Answer(None, "none", "skipped", Cost())
        model = await self._model(invoked=invoked)
        if model is None:
            return self._looked_up(cursor)
        started = time.perf_counter()
        deadline = None if invoked else asyncio.get_running_loop().time() + options.max_ms / 1000
        request = self._last_request = await self._request(cursor, model)
        stops = stop_spellings(family_of(model, options.fim_format), model)
        output = Output(cursor, policy.scope_at(cursor, options, invoked=invoked), stops)
        usage, generated = Usage(), 0
        try:
            async with (
                asyncio.timeout(None) as limit,
                aclosing(self._backend.generate(request)) as events,
            ):
                async for event in events:
                    match event:
                        case Usage():
                            usage = event
                        case Piece(data):
                            generated += 1
                            output.feed(data)
                        case Finish(reason):
                            output.end(reason)
                    if output.is_over:
                        break
                    if output.has_whole_line:
                        limit.reschedule(deadline)
        except TimeoutError:
            output.end("time")
        milliseconds = round((time.perf_counter() - started) * 1000, 2)
        cost = Cost(usage.prompt_tokens, usage.cached_tokens, generated, milliseconds)
        return Answer(clean.fitted(output.draft, cursor), model.backend, str(output.ending), cost)

    async def _model(self, *, invoked: bool) -> ModelInfo | None:
        """None while the lookup has to stand in."""
        if not self.options.falls_back:
            return await self._backend.describe()
        try:
            async with asyncio.timeout(None if invoked else _LOADED_MODEL_ANSWERS_S):
                return await self._backend.describe()
        except (BackendError, TimeoutError):
            return None

    def _looked_up(self, cursor: Cursor) -> Answer:
        others = (f.read() for f in cursor.neighbours() if not policy.exclusion(f, self.options))
        output = Output(cursor, "line", stops=())
        output.feed(lookup.rest_of_line(cursor, others).encode())
        output.end("stop")
        return Answer(clean.fitted(output.draft, cursor), lookup.NAME, "stop", Cost())

    async def _request(self, cursor: Cursor, model: ModelInfo) -> Request:
        options = self.options
        family = family_of(model, options.fim_format)
        max_tokens = min(options.max_tokens, model.window // 2)
        context_tokens = min(options.context_tokens or 2048, model.window - max_tokens)
        shape = Shape(family, context_tokens, options.suffix_share, self._repository)
        prompt = await self._planner.prompt_at(cursor, shape)
        stops = (*family.frame_markers, *family.file_markers, *family.ends)
        frame = prompt.frame
        return Request(frame.segments, prompt.typed, frame.cache_key, max_tokens, stops)
