"""From a request to the model's answer: pieces → stop → clean → syntax."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

from backends.interface import Backend, ModelInfo, Request
from completion.inline import unfinished
from completion.inline.candidate import Candidate, Fork
from completion.inline.generation import Generation
from completion.inline.scope import scope_at
from completion.postprocess import clean
from completion.postprocess.output import Output
from completion.postprocess.syntax.verdict import Verdict, judge
from completion.prompt.formats import format_of, stop_spellings
from completion.text.cursor import CursorContext
from completion.types import CompletionResult, Cost, FinishReason, OnUpdate, Options, Suggestion

_MOST_ALTERNATIVES = 2
# Alternatives must not make the user wait much longer than one suggestion would.
_ALTERNATIVES_S = 1.0


@dataclass(frozen=True)
class Job:
    request: Request
    cursor: CursorContext
    model: ModelInfo
    options: Options
    is_invoked: bool = False

    def new_candidate(self) -> Candidate:
        stops = stop_spellings(format_of(self.model, self.options.fim_format), self.model)
        scope = scope_at(self.cursor, self.options, invoked=self.is_invoked)
        min_confidence = 0 if self.is_invoked else self.options.min_confidence
        output = Output(self.cursor, scope, stops)
        return Candidate(self.cursor, output, min_confidence, grows=self.options.grows)

    def judged(self, candidate: Candidate) -> Verdict:
        draft, output = candidate.draft, candidate.output
        # The first words of a line are not meant to parse.
        if not draft.text.strip() or (output.ending == "unsure" and not output.has_whole_line):
            return Verdict(draft)
        hit_limit = output.ending != "stop"
        is_cut_short = hit_limit or output.was_cut
        return judge(draft, self.cursor, is_cut_short=is_cut_short, hit_limit=hit_limit)

    def result(self, draft: Suggestion, reason: FinishReason, cost: Cost) -> CompletionResult:
        result = CompletionResult(None, self.model.backend, reason, cost, draft=draft)
        suggestion = unfinished.fitted(draft, self.cursor, is_unfinished=result.is_unfinished)
        return replace(result, suggestion=suggestion, request=self.request)


class ModelCompleter:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._generation: Generation | None = None

    async def complete(
        self, job: Job, on_update: OnUpdate | None = None, *, with_alternatives: bool = False
    ) -> CompletionResult:
        """`on_update` gets the committed part whenever it has grown."""
        now = asyncio.get_running_loop().time()
        deadline = None if job.is_invoked else now + job.options.max_ms / 1000
        generation, lead = self._generation_for(job.request, may_adopt=not job.is_invoked)
        candidate = first = job.new_candidate()

        def cost() -> Cost:
            usage = generation.usage
            cached = usage.cached_tokens if lead is None else usage.prompt_tokens
            return Cost(usage.prompt_tokens, cached, len(first.pieces))

        def on_progress() -> None:
            if on_update and (committed := first.commit()):
                on_update(job.result(committed, "time", cost()))

        await candidate.run(generation, lead or 0, deadline, on_progress)
        forks = candidate.forks() if job.model.can_fork else []
        verdict = job.judged(candidate)
        if verdict.is_doubtful and forks:
            second = await self._fork(job, forks.pop(0), deadline)
            if not (other := job.judged(second)).is_doubtful and other.draft.text.strip():
                candidate, verdict = second, other
        # Whoever asks by hand, in code that is already broken, would rather see something.
        if verdict.breaks_code or (verdict.is_doubtful and not job.is_invoked):
            return job.result(Suggestion(), "syntax", cost())
        result = job.result(verdict.draft, candidate.output.ending or "stop", cost())
        if with_alternatives and result.suggestion:
            others = await self._alternatives(job, forks, result.suggestion)
            result = replace(result, alternatives=others)
        return result

    async def prefill(self, request: Request) -> None:
        request = replace(request, max_tokens=0, background=True)
        async for _event in self._generation_for(request, may_adopt=True)[0].read():
            pass

    async def _alternatives(
        self, job: Job, forks: list[Fork], best: Suggestion
    ) -> tuple[Suggestion, ...]:
        found: dict[str, Suggestion] = {}
        with suppress(TimeoutError):
            async with asyncio.timeout(_ALTERNATIVES_S):
                for fork in forks[:_MOST_ALTERNATIVES]:
                    verdict = job.judged(await self._fork(job, fork, None))
                    other = clean.fitted(verdict.draft, job.cursor)
                    if other and not verdict.is_doubtful and other.text != best.text:
                        found[other.text] = other
        return tuple(found.values())

    async def _fork(self, job: Job, fork: Fork, deadline: float | None) -> Candidate:
        candidate, request = job.new_candidate(), job.request
        for piece in fork.lead:
            candidate.take(piece)
        text = request.typed.text + b"".join(piece.data for piece in fork.lead).decode()
        forked = replace(
            request,
            typed=replace(request.typed, text=text, budget=request.typed.budget + len(fork.lead)),
            avoided=fork.avoided,
            max_tokens=max(request.max_tokens - len(fork.lead), 1),
        )
        await candidate.run(self._generation_for(forked, may_adopt=False)[0], 0, deadline)
        return candidate

    def _generation_for(
        self, request: Request, *, may_adopt: bool
    ) -> tuple[Generation, int | None]:
        """With the bytes of it that have been typed, if it is adopted."""
        if old := self._generation:
            if may_adopt and (lead := old.lead_over(request)) is not None:
                return old, lead
            old.give_way()
        self._generation = Generation(self._backend, request)
        return self._generation, None
