"""What a request gets."""

from dataclasses import dataclass

from completion.suggestion import Suggestion


@dataclass(frozen=True)
class Cost:
    prompt_tokens: int = 0
    cached_tokens: int = 0
    generated_tokens: int = 0
    ms: float = 0.0
    from_memory: bool = False


@dataclass(frozen=True)
class Answer:
    suggestion: Suggestion | None
    backend: str
    finish_reason: str
    cost: Cost
    # The model's probability for all that it wrote.
    confidence: float = 1.0
    alternatives: tuple[Suggestion, ...] = ()
