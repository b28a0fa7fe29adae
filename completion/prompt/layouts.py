"""The ways of putting one frame to the model, from the fullest to the quickest to read."""

from dataclasses import dataclass, replace
from uuid import uuid4

from backends.interface import Backend
from completion.context.snippet import Snippet
from completion.context.surroundings import likest_lines
from completion.prompt.parts import Parts, Segments, tokens_of, with_snippets
from completion.prompt.window import Window, fit
from completion.text.cursor import CursorContext

_SKETCH_SUFFIX_SHARE = 0.25


@dataclass(frozen=True)
class Layout:
    segments: Segments
    cache_key: str


class Layouts:
    """Sketches answer until a full layout is read, and an old one until its successor is."""

    def __init__(self, parts: Parts, own: Snippet, snippet_budget: int, sketch_key: str) -> None:
        self._parts = parts
        self._own = own
        self._snippet_budget = snippet_budget
        # Sketches are soon outgrown, so all of a file's share one place in the cache.
        self.sketch_key = sketch_key
        self.snippets: tuple[Snippet, ...] = ()
        self.was_searched = False
        # The names on the cursor's line at the last search of a whole index.
        self.searched_for: set[str] | None = None
        self.full: list[Layout] = []
        self.sketches: list[Layout] = []
        # It has no other files, and may have been read, so it is made once.
        self._smallest: Parts | None = None

    @property
    def all(self) -> list[Layout]:
        return self.full + self.sketches

    @property
    def free_length(self) -> int:
        """About how many characters of other files fit."""
        return max(int(3.2 * self._snippet_budget) - len(self._own.text), 0)

    def demote_older(self) -> None:
        """A layout from before the first search may have been read, but is not the full context."""
        self.sketches[:0] = self.full[1:]
        del self.full[1:]

    async def lay_out(
        self,
        backend: Backend,
        snippets: tuple[Snippet, ...],
        cursor: CursorContext,
        sketch_tokens: int | None,
    ) -> None:
        every = [snippet for snippet in (*snippets, self._own) if snippet.text]
        parts = await with_snippets(
            backend, self._parts, every, cursor.language, self._snippet_budget
        )
        self.snippets = snippets
        if not self.full or parts.segments != self.full[0].segments:
            self.full = [Layout(parts.segments, uuid4().hex), *self.full[:1]]
        if (
            not self._smallest
            and sketch_tokens
            and tokens_of(parts.segments) >= 1.5 * sketch_tokens
        ):
            self._smallest = await _sketch(backend, parts, cursor, sketch_tokens)
        if smallest := self._smallest:
            # After a short move the whole prefix is still cached, so one only cuts the suffix.
            sketches = replace(parts, suffix=smallest.suffix), smallest
            self.sketches = [Layout(sketch.segments, self.sketch_key) for sketch in sketches]


async def _sketch(backend: Backend, full: Parts, cursor: CursorContext, tokens: int) -> Parts:
    suffix = await fit(backend, full.suffix.text, int(tokens * _SKETCH_SUFFIX_SHARE), cut="end")
    prefix = await fit(backend, full.prefix.text, tokens - suffix.tokens, cut="start")
    if hint := likest_lines(cursor, prefix.text + suffix.text, tokens):
        (cost,) = await backend.count([hint])
        prefix = await fit(backend, prefix.text, max(prefix.tokens - cost, 0), cut="start")
        prefix = Window(hint + prefix.text, prefix.tokens + cost + 1)
    return Parts(full.family, prefix, suffix, label=full.label)
