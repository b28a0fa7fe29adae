"""From a cursor to the model's answer: prompt → bytes → stop → clean → syntax."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from backends.interface import Backend, ModelInfo, Request
from completion import policy
from completion.inline.candidate import Candidate, Fork
from completion.inline.generation import Generation
from completion.postprocess import clean
from completion.postprocess.output import Output
from completion.postprocess.syntax.verdict import Verdict, judge
from completion.prompt.builder import PromptBuilder
from completion.prompt.formats import format_of, stop_spellings
from completion.prompt.frame import Prompt
from completion.text.cursor import CursorContext
from completion.types import CompletionResult, Cost, Options, Suggestion

Occasion = Literal["invoked", "typing", "idle"]

_MOST_ALTERNATIVES = 2
# Alternatives must not make the user wait much longer than one suggestion would.
_ALTERNATIVES_S = 1.0


@dataclass(frozen=True)
class Job:
    cursor: CursorContext
    model: ModelInfo
    options: Options
    occasion: Occasion

    @property
    def is_invoked(self) -> bool:
        return self.occasion == "invoked"

    def new_attempt(self) -> Candidate:
        stops = stop_spellings(format_of(self.model, self.options.fim_format), self.model)
        scope = policy.scope_at(self.cursor, self.options, invoked=self.is_invoked)
        min_confidence = 0 if self.is_invoked else self.options.min_confidence
        return Candidate(Output(self.cursor, scope, stops), min_confidence)

    def judged(self, attempt: Candidate) -> Verdict:
        output = attempt.output
        if not output.draft.text.strip():
            return Verdict(output.draft)
        hit_limit = output.ending != "stop"
        return judge(
            output.draft, self.cursor, is_cut_short=hit_limit or output.was_cut, hit_limit=hit_limit
        )


@dataclass(frozen=True)
class Generated:
    prompt: Prompt
    draft: Suggestion
    answer: CompletionResult


class ModelCompleter:
    def __init__(self, backend: Backend, prompter: PromptBuilder) -> None:
        self._backend = backend
        self._prompter = prompter
        self._stream: Generation | None = None
        self.last_request: Request | None = None

    async def generate(self, job: Job, *, with_alternatives: bool = False) -> Generated:
        cursor, options = job.cursor, job.options
        deadline = (
            None if job.is_invoked else asyncio.get_running_loop().time() + options.max_ms / 1000
        )
        plan = await self._prompter.plan(cursor, job.model, options)
        if job.is_invoked:
            request = await self._prompter.with_full_context(plan, cursor, options)
        else:
            request = await self._prompter.soonest(plan, plan.prompt.frame.layouts.all)
        if job.occasion != "idle":
            self.last_request = request
        request = replace(request, background=job.occasion == "idle")

        stream, lead = self._stream_for(
            request, may_adopt=job.model.repeatable and not job.is_invoked
        )
        attempt = job.new_attempt()
        await attempt.run(stream, lead or 0, deadline)
        usage = stream.usage
        cached = usage.cached_tokens if lead is None else usage.prompt_tokens
        cost = Cost(usage.prompt_tokens, cached, len(attempt.pieces))

        forks = attempt.forks() if job.model.can_fork else []
        verdict = job.judged(attempt)
        if verdict.is_doubtful and forks:
            second = await self._fork(job, request, forks.pop(0), deadline)
            if not (other := job.judged(second)).is_doubtful and other.draft.text.strip():
                attempt, verdict = second, other
        # Whoever asks by hand, in code that is already broken, would rather see something.
        is_hidden = verdict.breaks_code or (verdict.is_doubtful and not job.is_invoked)
        draft = Suggestion() if is_hidden else verdict.draft
        suggestion = clean.fitted(draft, cursor)
        others = (
            await self._alternatives(job, request, forks, suggestion)
            if with_alternatives and suggestion
            else ()
        )
        ending = "syntax" if is_hidden else str(attempt.output.ending)
        answer = CompletionResult(
            suggestion, job.model.backend, ending, cost, attempt.confidence, others
        )
        return Generated(plan.prompt, draft, answer)

    async def warm(self, job: Job) -> None:
        """Reads the layout that can answer soonest, and then the fullest, with fresh context."""
        prompter = self._prompter
        plan = await prompter.plan(job.cursor, job.model, job.options)
        layouts = plan.prompt.frame.layouts
        if layouts.sketches:
            await self._read(await prompter.soonest(plan, layouts.all))
        # Context that changed with every line would never be read to its end.
        already_read = plan.fullest if layouts.was_searched else None
        if already_read:
            await self._read(already_read)
        if job.options.cross_file:
            await prompter.library.indexed()
            await prompter.search(plan, job.cursor, job.options)
        if plan.fullest != already_read:
            await self._read(plan.fullest)

    async def _read(self, request: Request) -> None:
        stream, _ = self._stream_for(
            replace(request, max_tokens=0, background=True), may_adopt=True
        )
        async for _event in stream.read():
            pass

    async def _alternatives(
        self, job: Job, request: Request, forks: list[Fork], best: Suggestion
    ) -> tuple[Suggestion, ...]:
        found: dict[str, Suggestion] = {}
        with suppress(TimeoutError):
            async with asyncio.timeout(_ALTERNATIVES_S):
                for fork in forks[:_MOST_ALTERNATIVES]:
                    verdict = job.judged(await self._fork(job, request, fork, None))
                    other = clean.fitted(verdict.draft, job.cursor)
                    if other and not verdict.is_doubtful and other.text != best.text:
                        found[other.text] = other
        return tuple(found.values())

    async def _fork(
        self, job: Job, request: Request, fork: Fork, deadline: float | None
    ) -> Candidate:
        attempt = job.new_attempt()
        for piece in fork.lead:
            attempt.take(piece)
        lead = b"".join(piece.data for piece in fork.lead).decode()
        typed = replace(
            request.typed,
            text=request.typed.text + lead,
            budget=request.typed.budget + len(fork.lead),
        )
        forked = replace(
            request,
            typed=typed,
            avoided=fork.avoided,
            max_tokens=max(request.max_tokens - len(fork.lead), 1),
        )
        await attempt.run(self._stream_for(forked, may_adopt=False)[0], 0, deadline)
        return attempt

    def _stream_for(self, request: Request, *, may_adopt: bool) -> tuple[Generation, int | None]:
        """With the bytes of it that have been typed, if it is adopted."""
        if old := self._stream:
            if may_adopt and (lead := old.lead_over(request)) is not None:
                return old, lead
            old.give_way()
        self._stream = Generation(self._backend, request)
        return self._stream, None
