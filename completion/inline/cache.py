"""Recent suggestions, so that typing through one, or backspacing over it, needs no model."""

from collections import deque
from dataclasses import dataclass

from completion.postprocess import clean
from completion.prompt.frame import Prompt
from completion.text.cursor import CursorContext
from completion.types import CompletionResult, Cost, Options, Suggestion

_KEPT = 16


@dataclass(frozen=True)
class _Memo:
    prompt: Prompt
    options: Options
    # Not yet fitted to the closers after the cursor, which change with the typing.
    draft: Suggestion
    answer: CompletionResult

    def typed_since(self, cursor: CursorContext) -> str | None:
        """None if that is not the draft's start, or if any text that the model saw has changed."""
        origin, typed = self.prompt.typed.text, self.prompt.frame.typed_at(cursor)
        if typed is None or not typed.text.startswith(origin):
            return None
        since = typed.text[len(origin) :]
        return since if self.draft.text.startswith(since) else None


class SuggestionCache:
    def __init__(self) -> None:
        self._memos: deque[_Memo] = deque(maxlen=_KEPT)

    def keep(
        self, prompt: Prompt, options: Options, draft: Suggestion, answer: CompletionResult
    ) -> None:
        self._memos.append(_Memo(prompt, options, draft, answer))

    def recall(self, cursor: CursorContext, options: Options) -> CompletionResult | None:
        for memo in reversed(self._memos):
            if memo.options != options or (typed := memo.typed_since(cursor)) is None:
                continue
            suggestion = clean.fitted(memo.draft.after(len(typed)), cursor)
            # That there was no suggestion holds only at the very same place.
            if suggestion or not typed:
                answer, tokens = memo.answer, memo.answer.cost.prompt_tokens
                cost = Cost(tokens, cached_tokens=tokens, from_memory=True)
                return CompletionResult(suggestion, answer.backend, answer.finish_reason, cost)
        return None
