"""The model behind the suggestion cache: what it writes is kept, also while it is still growing."""

import asyncio
from dataclasses import replace

from completion.inline.cache import Entry, Hit, SuggestionCache, hit_in
from completion.inline.completer import ModelCompleter
from completion.inline.job import Job
from completion.prompt.anchored import AnchoredPrompt
from completion.types import CompletionResult, OnUpdate


class CachedCompleter:
    def __init__(self, completer: ModelCompleter) -> None:
        self._completer = completer
        self._cache = SuggestionCache()

    def cached(self, job: Job, prompt: AnchoredPrompt) -> Hit | None:
        """From the best variant of the prompt that has a suggestion."""
        jobs = (replace(job, request=prompt.request(variant)) for variant in prompt.variants)
        return next(filter(None, map(self._cache.get, jobs)), None)

    async def generate(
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

        is_full = job.request.segments == prompt.full.segments
        # A short prompt is good for a first line. The rest waits for the full one.
        has_time = job.is_invoked or (is_full and (on_update or job.request.background))
        result = await self._completer.complete(
            job,
            on_update and on_growth,
            deadline=None if has_time else _deadline_of(job),
            with_alternatives=with_alternatives,
        )
        if is_full:
            for worse in prompt.variants[1:]:
                self._cache.forget(replace(job, request=prompt.request(worse)))
        self._cache.put(job, result)
        return result

    async def grow(self, hit: Hit, on_update: OnUpdate | None) -> CompletionResult:
        """What is on screen stays. Typing part of it may have made the model sure of more."""
        shown = hit.result
        if shown.finish_reason == "time":
            may_grow = on_update is not None and (shown.is_body or not hit.job.model.is_shared)
        else:
            may_grow = shown.is_unfinished and hit.is_typed_through and not hit.job.model.is_shared
        if not may_grow:
            return shown
        if on_update:
            on_update(shown)
        # A body's rules hold from where it starts, so it goes on from there.
        resumes = shown.is_body and shown.finish_reason == "time"
        job, old = (hit.origin.job, hit.origin.result) if resumes else (hit.job, shown)

        def take(result: CompletionResult) -> CompletionResult | None:
            if not result.draft.text.startswith(old.draft.text.rstrip()):
                return None
            self._cache.put(job, result)
            rest = hit_in(Entry(job, result), hit.job)
            return replace(rest.result, cost=result.cost) if rest else None

        def on_growth(result: CompletionResult) -> None:
            if on_update and (grown := take(result)):
                on_update(grown)

        final = await self._completer.complete(
            job,
            on_update and on_growth,
            deadline=None if on_update else _deadline_of(job),
            begun=old.draft.text if resumes else "",
        )
        return take(final) or shown


def _deadline_of(job: Job) -> float:
    return asyncio.get_running_loop().time() + job.options.max_ms / 1000
