"""From settings to objects."""

from completion.types import Options
from infilld.backend_choice import unless_auto
from infilld.settings.schema import Settings


def options_of(settings: Settings) -> Options:
    return Options(
        fim_format=unless_auto(settings.fim_format),
        context_tokens=unless_auto(settings.context_tokens),
        suffix_share=settings.suffix_share,
        max_tokens=settings.max_tokens,
        max_ms=settings.max_ms,
        multiline=settings.multiline,
        auto_trigger=settings.auto_trigger,
        min_confidence=settings.min_confidence,
        cross_file=settings.cross_file,
        libraries=settings.libraries and settings.cross_file,
        next_edit=settings.next_edit,
        debounce_ms=unless_auto(settings.debounce_ms),
        falls_back=settings.model == "auto" and not settings.endpoint,
    )
