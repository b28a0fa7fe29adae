"""Decides who answers a request: nobody, the memory, the model or the lookup."""

import asyncio
import time
from dataclasses import replace
from pathlib import Path

from backends.interface import Backend, BackendError, ModelInfo, Rendering
from completion import policy
from completion.inline import lookup
from completion.inline.cache import SuggestionCache
from completion.inline.completer import Job, ModelCompleter, Occasion
from completion.inline.debounce import Debounce
from completion.prompt.builder import PromptBuilder
from completion.prompt.formats import format_of
from completion.text.cursor import CursorContext
from completion.types import CompletionResult, Cost, Options, Suggestion

_LOADED_MODEL_ANSWERS_S = 0.02


class CompletionService:
    def __init__(
        self, backend: Backend, options: Options, repository: str, root: Path | None = None
    ) -> None:
        self.options = options
        self._backend = backend
        self._prompter = PromptBuilder(backend, repository, root)
        self._generator = ModelCompleter(backend, self._prompter)
        self._memory = SuggestionCache()
        self._debounce = Debounce()

    async def check(self) -> ModelInfo:
        """Waits for the model, and raises `BackendError` if it cannot fill in the middle."""
        model = await self._backend.describe()
        format_of(model, self.options.fim_format)
        return model

    async def index(self, patience_s: float) -> None:
        """For a one-off request, which has no idle time in which the index could be built."""
        if self.options.cross_file:
            await self._prompter.library.indexed(patience_s)

    async def render(self, cursor: CursorContext) -> Rendering:
        plan = await self._prompter.plan(cursor, await self.check(), self.options)
        request = await self._prompter.with_full_context(plan, cursor, self.options)
        return await self._backend.render(request)

    async def render_last(self) -> Rendering | None:
        request = self._generator.last_request
        return await self._backend.render(request) if request else None

    async def complete(
        self, cursor: CursorContext, *, invoked: bool, with_alternatives: bool = False
    ) -> CompletionResult:
        started = time.perf_counter()
        if not policy.is_wanted(cursor, self.options, invoked=invoked):
            return CompletionResult(None, "none", "skipped", Cost())
        if not invoked:
            if remembered := self._memory.recall(cursor, self.options):
                return _timed(remembered, started)
            await self._wait_for_next_key()
        model = await self._model(invoked=invoked)
        started = time.perf_counter()
        if model is None:
            return _timed(lookup.answer_at(cursor, self.options), started)
        answer = await self._generate(
            cursor, model, "invoked" if invoked else "typing", with_alternatives=with_alternatives
        )
        self._debounce.answered(time.perf_counter() - started)
        return _timed(answer, started)

    async def prepare(self, cursor: CursorContext, shown: Suggestion | None = None) -> None:
        """Work for idle time, which ends: what follows the shown suggestion, then the prompt."""
        if policy.exclusion(cursor, self.options) or not self.options.auto_trigger:
            return
        if self.options.cross_file:
            self._prompter.library.refresh()
        model = await self._backend.describe()
        if not model.repeatable:
            return
        if shown and not model.is_shared:
            ahead = policy.place_after(shown, cursor, self.options)
            if not self._memory.recall(ahead, self.options):
                await self._generate(ahead, model, "idle")
        await self._generator.warm(Job(cursor, model, self.options, "idle"))

    async def _generate(
        self,
        cursor: CursorContext,
        model: ModelInfo,
        occasion: Occasion,
        *,
        with_alternatives: bool = False,
    ) -> CompletionResult:
        options = self.options
        generated = await self._generator.generate(
            Job(cursor, model, options, occasion), with_alternatives=with_alternatives
        )
        if model.repeatable:
            self._memory.keep(generated.prompt, options, generated.draft, generated.answer)
        return generated.answer

    async def _wait_for_next_key(self) -> None:
        chosen_ms = self.options.debounce_ms
        seconds = self._debounce.wait_s(time.monotonic()) if chosen_ms is None else chosen_ms / 1000
        if seconds:
            await asyncio.sleep(seconds)

    async def _model(self, *, invoked: bool) -> ModelInfo | None:
        """None while the lookup has to stand in."""
        if not self.options.falls_back:
            return await self._backend.describe()
        try:
            async with asyncio.timeout(None if invoked else _LOADED_MODEL_ANSWERS_S):
                return await self._backend.describe()
        except (BackendError, TimeoutError):
            return None


def _timed(answer: CompletionResult, started: float) -> CompletionResult:
    milliseconds = round((time.perf_counter() - started) * 1000, 2)
    return replace(answer, cost=replace(answer.cost, ms=milliseconds))
