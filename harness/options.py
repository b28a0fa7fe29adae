"""Options under which no limit hides what the model wrote."""

from completion.types import Options

OPTIONS = Options(
    fim_format=None,
    context_tokens=None,
    suffix_share=0.25,
    max_tokens=2048,
    max_ms=60_000,
    multiline="always",
    auto_trigger=True,
    min_confidence=0.0,
)
