"""Recent suggestions, so that typing through one, or backspacing over it, needs no model."""

from collections import deque
from dataclasses import dataclass

from completion import clean
from completion.answer import Answer, Cost
from completion.cursor import Cursor
from completion.options import Options
from completion.prompt.frame import Prompt
from completion.suggestion import Suggestion

_KEPT = 16


@dataclass(frozen=True)
class _Memo:
    prompt: Prompt
    options: Options
    # Not yet fitted to the closers after the cursor, which change with the typing.
    draft: Suggestion
    answer: Answer

    def remainder_at(self, cursor: Cursor) -> Suggestion | None:
        """An edit to any text that the model saw makes the frame no longer fit."""
        origin, typed = self.prompt.typed.text, self.prompt.frame.typed_at(cursor)
        if typed is None or not typed.text.startswith(origin):
            return None
        typed_since = typed.text[len(origin) :]
        if not self.draft.text.startswith(typed_since):
            return None
        return clean.fitted(self.draft.after(len(typed_since)), cursor)


class Memory:
    def __init__(self) -> None:
        self._memos: deque[_Memo] = deque(maxlen=_KEPT)

    def keep(self, prompt: Prompt, options: Options, draft: Suggestion, answer: Answer) -> None:
        if answer.suggestion:
            self._memos.append(_Memo(prompt, options, draft, answer))

    def recall(self, cursor: Cursor, options: Options) -> Answer | None:
        for memo in reversed(self._memos):
            if memo.options == options and (suggestion := memo.remainder_at(cursor)):
                answer, tokens = memo.answer, memo.answer.cost.prompt_tokens
                cost = Cost(tokens, cached_tokens=tokens, from_memory=True)
                return Answer(suggestion, answer.backend, answer.finish_reason, cost)
        return None
