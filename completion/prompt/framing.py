"""Building a new frame: where its anchor goes, and how its budget is shared out."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from uuid import uuid4

from backends.interface import Backend, Text
from completion.context.snippet import Snippet
from completion.context.surroundings import out_of_sight
from completion.prompt.formats import FimFormat
from completion.prompt.frame import Frame, Prompt, is_auto_closed
from completion.prompt.layouts import Layouts
from completion.prompt.parts import Parts, filled, tokens_of
from completion.prompt.window import Window, fit
from completion.text.cursor import CursorContext

# Tokens kept free for typing, so that a frame lasts for a dozen lines or more.
_TYPING_ROOM = 256
# A prefix that must be cut leaves room to grow, so that its first line stays when the anchor moves.
_FRESH_PREFIX_SHARE = 0.85
# Of what the typing leaves: for other files, and for this file's own imports and headers.
_OTHERS_SHARE, _OWN_SHARE = 0.3, 0.08


@dataclass(frozen=True)
class Shape:
    """All that a frame depends on besides the document."""

    family: FimFormat
    context_tokens: int
    suffix_share: float
    repository: str
    sketch_tokens: int | None = None
    # What other files must not match, or None if there are to be none.
    exclusions: Hashable = None


async def new_prompt(
    backend: Backend, shape: Shape, cursor: CursorContext, last: Frame | None, *, has_others: bool
) -> Prompt:
    """`last` is an earlier frame in the same file, whose first line and context are kept."""
    # One more for the opening token that some models want.
    budget = max(shape.context_tokens - len(shape.family.frame_markers) - 1, 0)
    names = await _names(backend, shape, cursor.path, budget // 4)
    budget -= tokens_of((*names.repository, *names.heading, *names.label))

    line = await fit(backend, cursor.line_before, budget // 2, cut="start")
    typed = line.text if line.text == cursor.line_before else _last_words(line.text)
    above = cursor.before[: len(cursor.before) - len(typed)]
    (typed_tokens,) = await backend.count([typed])
    room = max(budget - typed_tokens - min(budget // 4, _TYPING_ROOM), 0)
    has_context = shape.exclusions is not None
    file_budget = int(room * (1 - _OTHERS_SHARE * has_others - _OWN_SHARE * has_context))

    # The line's closers stay out, since the user will type over them.
    only_closers = not cursor.has_text_after and is_auto_closed(cursor.line_after)
    below = cursor.after[len(cursor.line_after) :] if only_closers else cursor.after
    suffix = await fit(backend, below, int(file_budget * shape.suffix_share), cut="end")
    prefix_budget = file_budget - suffix.tokens if shape.suffix_share < 1 else 0
    prefix = await _prefix(backend, above, prefix_budget, last)
    # SentencePiece's leading space may cost a token more than was counted.
    prefix = Window(
        prefix.text, min(prefix.tokens + 1, budget - suffix.tokens) if prefix.text else 0
    )

    unused = max(room - prefix.tokens - suffix.tokens, 0)
    snippet_budget = min(unused, room // 2 if has_others else int(room * _OWN_SHARE)) * has_context
    far = (
        out_of_sight(cursor, prefix.text + typed, int(3 * room * _OWN_SHARE)) if has_context else ""
    )
    layouts = Layouts(
        replace(names, prefix=prefix, suffix=suffix),
        Snippet(cursor.path, far),
        snippet_budget,
        last.layouts.sketch_key if last else uuid4().hex,
    )
    await layouts.lay_out(
        backend, last.layouts.snippets if last else (), cursor, shape.sketch_tokens
    )
    frame = Frame(
        path=cursor.path,
        prefix=prefix.text,
        suffix=suffix.text,
        starts_file=prefix.text == above,
        ends_file=suffix.text == below,
        layouts=layouts,
        typed_budget=budget - prefix.tokens - suffix.tokens - snippet_budget,
    )
    return Prompt(frame, Text(typed, frame.typed_budget, cut="start"))


async def _prefix(backend: Backend, above: str, budget: int, last: Frame | None) -> Window:
    full = await fit(backend, above, budget, cut="start")
    if full.text == above:
        return full
    start = full.text.find(last.prefix[:200]) if last and last.prefix else -1
    if 0 <= start <= len(full.text) // 2:
        return await fit(backend, full.text[start:], budget, cut="start")
    return await fit(backend, full.text, int(budget * _FRESH_PREFIX_SHARE), cut="start")


def _last_words(line: str) -> str:
    """On a very long line, the anchor is a token boundary shortly before the cursor."""
    end = line[-80:]
    boundary = re.search(r"(?<=\w)\W", end)
    return end[boundary.start() :] if boundary else end


async def _names(backend: Backend, shape: Shape, path: str, budget: int) -> Parts:
    """Parts without code, which name the repository and the file if the budget allows."""
    family, values = shape.family, {"repository": shape.repository, "path": path}
    templates = family.repository, family.heading, (family.label,) if family.label else ()
    repository, heading, label = [await filled(backend, each, values) for each in templates]
    bare = Parts(family, Window("", 0), Window("", 0))
    if tokens_of(repository + heading + label) > budget:
        return bare
    return replace(bare, repository=repository, heading=heading, label=label)
