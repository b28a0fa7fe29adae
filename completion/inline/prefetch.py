"""Work for idle time. The dearer a step is, the longer the user must have rested before it."""

import asyncio
from dataclasses import dataclass, replace
from uuid import uuid4

import psutil

from backends.interface import Backend, ModelInfo, Request
from completion.inline import scope
from completion.inline.cache import knows_better
from completion.inline.cached import CachedCompleter
from completion.inline.completer import ModelCompleter
from completion.inline.job import Job
from completion.prompt.anchored import AnchoredPrompt
from completion.prompt.builder import PromptBuilder
from completion.types import CompletionResult, OnUpdate
from completion.workspace.workspace import Snapshot

# The waits, as the number of tokens that could be prefilled meanwhile, and at most in seconds.
_REST_TOKENS, _LONGEST_REST_S = 150, 1.5
_PAUSE_IN_RESTS = 4
# Token healing and the last key leave this many tokens of any prompt uncached.
_NEGLIGIBLE_TOKENS = 12
# An exact prefill has its own place in the KV cache, so that a key can go back to the shifted one.
_EXACT_KEY = uuid4().hex


@dataclass(frozen=True)
class Prefetcher:
    backend: Backend
    prompts: PromptBuilder
    model_completer: ModelCompleter
    completer: CachedCompleter

    async def run(
        self, snapshot: Snapshot, shown: CompletionResult | None, on_update: OnUpdate | None
    ) -> None:
        snapshot = await snapshot.workspace.refreshed(snapshot, 0)
        model = await self.backend.describe()
        if not shown:
            quick = await self.prompts.prompt_at(snapshot, model, is_urgent=True)
            await self.model_completer.prefill(await self.prompts.soonest(quick))
        prompt = await self.prompts.prompt_at(snapshot, model)
        if shown and knows_better(prompt.full, shown):
            request = replace(await self.prompts.soonest(prompt), background=True)
            job = Job(request, snapshot.cursor, model, snapshot.options)
            shown = await self.completer.generate(job, prompt, on_update)
            if on_update:
                on_update(shown)
        if shown and shown.finish_reason == "time" and (shown.is_body or not model.is_shared):
            shown = await self._improved(shown, prompt, snapshot, model, on_update)
        is_thrifty = model.is_shared or _is_on_battery()
        if shown and shown.suggestion and not shown.is_unfinished and not is_thrifty:
            await self._generate_at(scope.after_accepting(shown.suggestion, snapshot), model)

        rest_s = min(_REST_TOKENS * model.prefill_s, _LONGEST_REST_S)
        await asyncio.sleep(rest_s * (_PAUSE_IN_RESTS if is_thrifty and not model.is_shared else 1))
        prompt = await self._prefill_in_full(prompt, snapshot, model)
        if shown and shown.request and shown.request.segments != prompt.full.segments:
            await self._improved(shown, prompt, snapshot, model, on_update)

        exact = replace(prompt.full, may_shift=False, cache_key=_EXACT_KEY)
        if not is_thrifty and await self._is_uncached(exact):
            await asyncio.sleep(_PAUSE_IN_RESTS * rest_s)
            await self.model_completer.prefill(exact)

    async def _improved(
        self,
        shown: CompletionResult,
        prompt: AnchoredPrompt,
        snapshot: Snapshot,
        model: ModelInfo,
        on_update: OnUpdate | None,
    ) -> CompletionResult:
        """The full prompt's whole answer. A client without updates gets it when it asks again."""

        def show(better: CompletionResult) -> None:
            if on_update and not _is_start_of(better, shown):
                on_update(better)

        job = Job(replace(prompt.full, background=True), snapshot.cursor, model, snapshot.options)
        hit = self.completer.cached(job, prompt)
        if hit and hit.job.request.segments == prompt.full.segments:
            better = await self.completer.grow(hit, show)
        else:
            better = await self.completer.generate(job, prompt, show)
        show(better)
        return shown if _is_start_of(better, shown) else better

    async def _generate_at(self, snapshot: Snapshot, model: ModelInfo) -> None:
        prompt = await self.prompts.prompt_at(snapshot, model)
        job = Job(prompt.full, snapshot.cursor, model, snapshot.options)
        if not self.completer.cached(job, prompt):
            request = replace(await self.prompts.soonest(prompt), background=True)
            await self.completer.generate(replace(job, request=request), prompt)

    async def _prefill_in_full(
        self, prompt: AnchoredPrompt, snapshot: Snapshot, model: ModelInfo
    ) -> AnchoredPrompt:
        # Context that changed with every line would never be prefilled to its end.
        held = prompt.full if prompt.context.names is not None else None
        if held:
            await self.model_completer.prefill(held)
        snapshot = await snapshot.workspace.refreshed(snapshot)
        prompt = await self.prompts.with_fresh_context(snapshot, model, invoked=False)
        if prompt.full != held:
            await self.model_completer.prefill(prompt.full)
        return prompt

    async def _is_uncached(self, request: Request) -> bool:
        (tokens,) = await self.backend.uncached_tokens([request])
        return tokens > _NEGLIGIBLE_TOKENS


def _is_start_of(better: CompletionResult, shown: CompletionResult) -> bool:
    """Then the full prompt agrees as far as it is sure, and taking words back would flicker."""
    is_shorter = better.is_unfinished and shown.draft.text.startswith(better.draft.text)
    return bool(better.suggestion) and is_shorter


def _is_on_battery() -> bool:
    battery = psutil.sensors_battery()
    return battery is not None and battery.power_plugged is False
