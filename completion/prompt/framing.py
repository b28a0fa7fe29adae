"""Building a new frame: where its anchor goes, and how its budget is shared out."""

import re
from dataclasses import dataclass, replace
from uuid import uuid4

from backends.interface import Backend, Marker, Segment, Text
from completion.cursor import Cursor
from completion.prompt.families import PREFIX, Family, Template
from completion.prompt.frame import Frame, Layout, Prompt, is_auto_closed
from completion.prompt.window import Window, fit

# Tokens kept free for typing, so that a frame lasts for a dozen lines or more.
_TYPING_ROOM = 256
# A prefix that must be cut leaves room to grow, so that its first line stays when the anchor moves.
_FRESH_PREFIX_SHARE = 0.85
_SKETCH_SUFFIX_SHARE = 0.3


@dataclass(frozen=True)
class Shape:
    """All that a frame depends on besides the document."""

    family: Family
    context_tokens: int
    suffix_share: float
    repository: str
    sketch_tokens: int | None = None


async def new_prompt(backend: Backend, shape: Shape, cursor: Cursor, last: Frame | None) -> Prompt:
    """`last` is an earlier frame in the same file, whose first line is kept if it can be."""
    # One more for the opening token that some models want.
    budget = max(shape.context_tokens - len(shape.family.frame_markers) - 1, 0)
    heading, label = await _heading(backend, shape, cursor.path, budget // 4)
    budget -= _tokens_of((*heading, *label))

    line = await fit(backend, cursor.line_before, budget // 2, cut="start")
    typed = line.text if line.text == cursor.line_before else _last_words(line.text)
    above = cursor.before[: len(cursor.before) - len(typed)]
    (typed_tokens,) = await backend.count([typed])
    file_budget = max(budget - typed_tokens - min(budget // 4, _TYPING_ROOM), 0)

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

    full = _Parts(shape.family, heading, label, prefix, suffix)
    layouts = [Layout(full.segments, uuid4().hex)]
    # Sketches are soon outgrown, so a file's sketches share one place in the cache.
    sketch_key = last.sketch_key if last else uuid4().hex
    for sketch in await _sketches(backend, full, shape.sketch_tokens):
        layouts.append(Layout(sketch.segments, sketch_key))
    frame = Frame(
        path=cursor.path,
        prefix=prefix.text,
        suffix=suffix.text,
        starts_file=prefix.text == above,
        ends_file=suffix.text == below,
        layouts=tuple(layouts),
        typed_budget=budget - prefix.tokens - suffix.tokens,
        sketch_key=sketch_key,
    )
    return Prompt(frame, Text(typed, frame.typed_budget, cut="start"))


@dataclass(frozen=True)
class _Parts:
    family: Family
    heading: list[Segment]
    label: list[Segment]
    prefix: Window
    suffix: Window

    @property
    def segments(self) -> tuple[Segment, ...]:
        segments, prefix, suffix = list(self.heading), self.prefix, self.suffix
        for part in self.family.frame:
            if isinstance(part, Marker):
                segments.append(part)
            elif part is PREFIX:
                text = Text(prefix.text, prefix.tokens, "start", leading_space=not self.label)
                segments += [*self.label, text]
            else:
                segments.append(Text(suffix.text, suffix.tokens))
        return tuple(segments)


async def _sketches(backend: Backend, full: _Parts, tokens: int | None) -> list[_Parts]:
    """After a short move the whole prefix is still cached, so the first only cuts the suffix."""
    if tokens is None or full.prefix.tokens + full.suffix.tokens < 1.5 * tokens:
        return []
    suffix = await fit(backend, full.suffix.text, int(tokens * _SKETCH_SUFFIX_SHARE), cut="end")
    prefix = await fit(backend, full.prefix.text, tokens - suffix.tokens, cut="start")
    return [replace(full, suffix=suffix), replace(full, heading=[], prefix=prefix, suffix=suffix)]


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


async def _heading(
    backend: Backend, shape: Shape, path: str, budget: int
) -> tuple[list[Segment], list[Segment]]:
    """The segments that name the file, before the frame and inside it. None if over budget."""
    family, values = shape.family, {"repository": shape.repository, "path": path}
    heading = await filled(backend, (*family.repository, *family.heading), values)
    label = await filled(backend, (family.label,) if family.label else (), values)
    return (heading, label) if _tokens_of((*heading, *label)) <= budget else ([], [])


async def filled(backend: Backend, template: Template, values: dict[str, str]) -> list[Segment]:
    texts = {part: part.format_map(values) for part in template if isinstance(part, str)}
    counts = dict(zip(texts, await backend.count(list(texts.values())), strict=True))
    return [Text(texts[p], counts[p]) if isinstance(p, str) else p for p in template]


def _tokens_of(segments: tuple[Segment, ...]) -> int:
    return sum(segment.budget if isinstance(segment, Text) else 1 for segment in segments)
