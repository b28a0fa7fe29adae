"""Recent suggestions, so that typing through one, or backspacing over it, needs no model."""

from collections import deque
from dataclasses import dataclass, replace

from completion.inline import unfinished
from completion.inline.completer import Job
from completion.types import CompletionResult, Cost

_KEPT = 32


@dataclass(frozen=True)
class Hit:
    job: Job
    result: CompletionResult
    is_typed_through: bool


class SuggestionCache:
    """An entry's key is its whole prompt, model and options, so a change of any of them ends it."""

    def __init__(self) -> None:
        self._entries: deque[tuple[tuple[object, ...], str, CompletionResult]] = deque(maxlen=_KEPT)

    def put(self, job: Job, result: CompletionResult) -> None:
        self._entries.append((_key_of(job), job.request.typed.text, result))

    def forget(self, job: Job) -> None:
        key = _key_of(job)
        self._entries = deque((entry for entry in self._entries if entry[0] != key), _KEPT)

    def get(self, job: Job) -> Hit | None:
        key, typed = _key_of(job), job.request.typed.text
        for theirs, origin, result in reversed(self._entries):
            since = typed[len(origin) :]
            if (
                not (typed.startswith(origin) and result.draft.text.startswith(since))
                or theirs != key
            ):
                continue
            draft, tokens = result.draft.after(len(since)), result.cost.prompt_tokens
            suggestion = unfinished.fitted(draft, job.cursor, is_unfinished=result.is_unfinished)
            # That there was no suggestion holds only at the very same place.
            if suggestion or not since:
                cost = Cost(tokens, cached_tokens=tokens, from_memory=True)
                rest = replace(result, suggestion=suggestion, draft=draft, alternatives=())
                return Hit(job, replace(rest, cost=cost), bool(since))
        return None


def _key_of(job: Job) -> tuple[object, ...]:
    cursor = job.cursor
    return job.request.segments, job.model, job.options, cursor.language_id, cursor.indent_unit
