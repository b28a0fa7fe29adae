"""The two shapes in which servers give log-probabilities."""

from collections.abc import Sequence

from pydantic import BaseModel

from backends.remote.api import ServerToken


class TokenLogprob(BaseModel):
    token: str = ""
    # Null stands for minus infinity, which JSON lacks.
    logprob: float | None = None
    top_logprobs: list["TokenLogprob"] | None = None


class Logprobs(BaseModel):
    """OpenAI's completions have parallel lists. Some servers use the shape of its chats."""

    tokens: list[str] = []
    token_logprobs: list[float | None] = []
    top_logprobs: list[dict[str, float] | None] | None = None
    content: list[TokenLogprob] | None = None

    @property
    def steps(self) -> list[TokenLogprob]:
        tops = self.top_logprobs or [None] * len(self.tokens)
        return self.content or [
            TokenLogprob(
                token=token,
                logprob=logprob,
                top_logprobs=[TokenLogprob(token=t, logprob=p) for t, p in (top or {}).items()],
            )
            for token, logprob, top in zip(self.tokens, self.token_logprobs, tops, strict=False)
        ]


def token_of(text: str, steps: Sequence[TokenLogprob]) -> ServerToken:
    """A chunk has several steps when the server held text back, or ran ahead of the network."""
    logprob = min(sum(step.logprob or 0.0 for step in steps), 0.0)
    if len(steps) != 1:
        return ServerToken(text, logprob)
    others = [each for each in steps[0].top_logprobs or () if each.token != steps[0].token]
    top_logprobs = tuple((each.token, each.logprob) for each in others if each.logprob is not None)
    return ServerToken(text, logprob, top_logprobs)
