"""The ways of putting one anchored prompt to the model, from the fullest to the quickest."""

from dataclasses import replace
from uuid import uuid4

from backends.interface import Backend
from completion.context.held import Context
from completion.context.surroundings import likest_lines
from completion.prompt.anchored import AnchoredPrompt, PromptVariant
from completion.prompt.parts import Parts, tokens_of, with_snippets, within
from completion.prompt.window import Window, fit
from completion.text.cursor import CursorContext

_SHORT_SUFFIX_SHARE = 0.25


async def with_context(
    backend: Backend, prompt: AnchoredPrompt, context: Context, cursor: CursorContext
) -> AnchoredPrompt:
    """The old full prompt stays among the variants, to answer until the new one is prefilled."""
    anchor, old = prompt.anchor, prompt.variants[:1]
    if old and context.snippets == prompt.context.snippets:
        return replace(prompt, context=context)
    full = await _full(backend, prompt, context, cursor)
    if old and full.segments == old[0].segments:
        return replace(prompt, context=context)
    variants = [PromptVariant(full.segments, uuid4().hex)]
    variants += (replace(variant, outdated=prompt.context.snippets) for variant in old)
    if anchor.short:
        # After a short move the whole prefix is still cached, so one only cuts the suffix.
        shorter = replace(full, suffix=anchor.short.suffix), anchor.short
        variants += (PromptVariant(parts.segments, prompt.short_key) for parts in shorter)
    return replace(prompt, context=context, variants=tuple(variants), parts=full)


async def _full(
    backend: Backend, prompt: AnchoredPrompt, context: Context, cursor: CursorContext
) -> Parts:
    """The file gives up only as much room as the context that was found takes."""
    anchor, snippets = prompt.anchor, (*context.snippets, prompt.anchor.far)

    async def around(parts: Parts, in_sight: str) -> Parts:
        news = (each.without(in_sight) if each.path == cursor.path else each for each in snippets)
        kept = [each for each in news if each.text]
        return await with_snippets(backend, parts, kept, cursor.language, anchor.context_budget)

    def taken(parts: Parts) -> int:
        return tokens_of(parts.other_files + parts.comments + parts.lead)

    prefix, suffix = anchor.parts.prefix, anchor.parts.suffix
    full = await around(anchor.parts, prefix.text + suffix.text)
    if prefix.tokens + suffix.tokens + taken(full) <= anchor.room:
        return full
    full = await around(anchor.parts, "")
    share = prompt.config.suffix_share
    return await within(backend, full, anchor.room - taken(full), share, prompt.parts)


async def short_prompt(
    backend: Backend, full: Parts, cursor: CursorContext, tokens: int
) -> tuple[Parts, str]:
    """Also gives the lines from farther away that it starts with."""
    suffix = await fit(backend, full.suffix.text, int(tokens * _SHORT_SUFFIX_SHARE), cut="end")
    prefix = await fit(backend, full.prefix.text, tokens - suffix.tokens, cut="start")
    if hint := likest_lines(cursor, prefix.text + suffix.text, tokens):
        (cost,) = await backend.count([hint])
        prefix = await fit(backend, prefix.text, max(prefix.tokens - cost, 0), cut="start")
        prefix = Window(hint + prefix.text, prefix.tokens + cost + 1)
    return Parts(full.fim_format, prefix, suffix, label=full.label), hint
