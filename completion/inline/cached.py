"""The model behind the suggestion cache: what it writes is kept, also while it is still growing."""

from dataclasses import replace

from completion.inline.cache import Hit, SuggestionCache
from completion.inline.completer import Job, ModelCompleter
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

        result = await self._completer.complete(
            job, on_update and on_growth, with_alternatives=with_alternatives
        )
        if job.request.segments == prompt.full.segments:
            for worse in prompt.variants[1:]:
                self._cache.forget(replace(job, request=prompt.request(worse)))
        self._cache.put(job, result)
        return result

    async def grow(self, hit: Hit, on_update: OnUpdate | None) -> CompletionResult:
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
