"""The one entry. It decides who answers: nobody, the suggestion cache, the model or the lookup."""

import asyncio
import time
from dataclasses import replace

from backends.interface import Backend, BackendError, ModelInfo, Rendering
from completion.inline import lookup, scope
from completion.inline.cache import Hit, SuggestionCache
from completion.inline.completer import Job, ModelCompleter
from completion.inline.debounce import Debounce
from completion.prompt.anchored import AnchoredPrompt
from completion.prompt.builder import PromptBuilder
from completion.prompt.formats import format_of
from completion.types import CompletionResult, OnUpdate, Options
from completion.workspace.workspace import Snapshot

_LOADED_MODEL_ANSWERS_S = 0.02
# A request by hand waits this long for the index, and then takes what it has.
_INDEXING_S = 2


class CompletionService:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._prompts = PromptBuilder(backend)
        self._completer = ModelCompleter(backend)
        self._cache = SuggestionCache()
        self._debounce = Debounce()

    async def check(self, options: Options) -> ModelInfo:
        """Waits for the model, and raises `BackendError` if it cannot fill in the middle."""
        model = await self.backend.describe()
        format_of(model, options.fim_format)
        return model

    async def render(self, snapshot: Snapshot) -> Rendering:
        """The prompt that a request by hand would send."""
        prompt = await self._best_prompt(snapshot, await self.backend.describe())
        return await self.backend.render(prompt.full)

    async def complete(
        self,
        snapshot: Snapshot,
        *,
        invoked: bool,
        with_alternatives: bool = False,
        on_update: OnUpdate | None = None,
    ) -> CompletionResult:
        """The final result. Until then, `on_update` gets its start, longer each time."""
        if reason := scope.reason_to_skip(snapshot, invoked=invoked):
            return CompletionResult(None, "none", "skipped", cause=reason)
        model = await self._model(snapshot.options, invoked=invoked)
        started = time.perf_counter()

        def timed(result: CompletionResult) -> CompletionResult:
            milliseconds = round((time.perf_counter() - started) * 1000, 2)
            return replace(result, cost=replace(result.cost, ms=milliseconds))

        if model is None:
            return timed(lookup.complete(snapshot))
        if invoked:
            prompt = await self._best_prompt(snapshot, model)
            job = Job(prompt.full, snapshot.cursor, model, snapshot.options, is_invoked=True)
            return timed(await self._generate(job, prompt, with_alternatives=with_alternatives))
        publish = on_update and (lambda result: on_update(timed(result)))
        return timed(await self._while_typing(snapshot, model, publish))

    async def prefetch(
        self,
        snapshot: Snapshot,
        shown: CompletionResult | None = None,
        on_update: OnUpdate | None = None,
    ) -> None:
        """Work for idle time, which ends. `on_update` gets a result that corrects `shown`."""
        if snapshot.exclusion or not snapshot.options.auto_trigger:
            return
        snapshot = await snapshot.workspace.refreshed(snapshot, patience_s=0)
        model = await self.backend.describe()
        prompt = await self._prompts.prompt_at(snapshot, model)
        if shown and shown.suggestion and not shown.is_unfinished and not model.is_shared:
            await self._prefetch_at(scope.after_accepting(shown.suggestion, snapshot), model)
        if not shown and prompt.anchor.short:
            await self._completer.prefill(await self._prompts.soonest(prompt))
        # Context that changed with every line would never be prefilled to its end.
        held = prompt.full if prompt.context.names is not None else None
        if held:
            await self._completer.prefill(held)
        snapshot = await snapshot.workspace.refreshed(snapshot)
        prompt = await self._prompts.with_fresh_context(snapshot, model, invoked=False)
        if prompt.full != held:
            await self._completer.prefill(prompt.full)
        if shown and shown.request and shown.request.segments != prompt.full.segments:
            request = replace(prompt.full, background=True)
            job = Job(request, snapshot.cursor, model, snapshot.options)
            better = await self._generate(job, prompt)
            if on_update:
                on_update(better)

    async def _while_typing(
        self, snapshot: Snapshot, model: ModelInfo, on_update: OnUpdate | None
    ) -> CompletionResult:
        prompt = await self._prompts.prompt_at(snapshot, model)
        job = Job(prompt.full, snapshot.cursor, model, snapshot.options)
        hit = self._cached(job, prompt)
        if hit:
            is_best = hit.is_typed_through or hit.job == job
            if is_best or hit.job.request == await self._prompts.soonest(prompt):
                return await self._grown(hit, on_update)
        await asyncio.sleep(self._debounce.wait_s(snapshot.options, time.monotonic()))
        started = time.perf_counter()
        job = replace(job, request=await self._prompts.soonest(prompt))
        result = await self._generate(job, prompt, on_update)
        self._debounce.answered(time.perf_counter() - started)
        return result

    async def _grown(self, hit: Hit, on_update: OnUpdate | None) -> CompletionResult:
        """What is on screen stays. Typing part of it may have made the model sure of more."""
        job, shown = hit.job, hit.result
        may_grow = shown.is_unfinished and (hit.is_typed_through or shown.finish_reason == "time")
        if not (on_update and may_grow) or job.model.is_shared:
            return shown
        on_update(shown)

        def adds_to_it(result: CompletionResult) -> bool:
            return result.draft.text.startswith(shown.draft.text.rstrip())

        def on_growth(result: CompletionResult) -> None:
            if adds_to_it(result):
                self._cache.put(job, result)
                on_update(result)

        result = await self._completer.complete(job, on_growth)
        if not adds_to_it(result):
            return shown
        self._cache.put(job, result)
        return result

    def _cached(self, job: Job, prompt: AnchoredPrompt) -> Hit | None:
        jobs = (replace(job, request=prompt.request(variant)) for variant in prompt.variants)
        return next(filter(None, map(self._cache.get, jobs)), None)

    async def _generate(
        self,
        job: Job,
        prompt: AnchoredPrompt,
        on_update: OnUpdate | None = None,
        *,
        with_alternatives: bool = False,
    ) -> CompletionResult:
        def on_growth(result: CompletionResult) -> None:
            self._cache.put(job, result)
            if on_update:
                on_update(result)

        result = await self._completer.complete(
            job, on_update and on_growth, with_alternatives=with_alternatives
        )
        if job.request.segments == prompt.full.segments:
            for worse in prompt.variants[1:]:
                self._cache.forget(replace(job, request=prompt.request(worse)))
        self._cache.put(job, result)
        return result

    async def _prefetch_at(self, snapshot: Snapshot, model: ModelInfo) -> None:
        prompt = await self._prompts.prompt_at(snapshot, model)
        job = Job(prompt.full, snapshot.cursor, model, snapshot.options)
        if not self._cached(job, prompt):
            request = replace(await self._prompts.soonest(prompt), background=True)
            await self._generate(replace(job, request=request), prompt)

    async def _best_prompt(self, snapshot: Snapshot, model: ModelInfo) -> AnchoredPrompt:
        snapshot.workspace.repository.mark_stale()
        snapshot = await snapshot.workspace.refreshed(snapshot, _INDEXING_S)
        return await self._prompts.with_fresh_context(snapshot, model, invoked=True)

    async def _model(self, options: Options, *, invoked: bool) -> ModelInfo | None:
        """None while the lookup has to stand in."""
        if not options.falls_back:
            return await self.backend.describe()
        try:
            async with asyncio.timeout(None if invoked else _LOADED_MODEL_ANSWERS_S):
                return await self.backend.describe()
        except (BackendError, TimeoutError):
            return None
