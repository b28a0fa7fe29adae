"""From a cursor to the requests that could answer it."""

import re
from dataclasses import dataclass
from pathlib import Path

from backends.interface import Backend, ModelInfo, Request
from completion.context.library import Library, Room
from completion.context.revision import is_outdated
from completion.prompt import sizing
from completion.prompt.formats import format_of
from completion.prompt.frame import Prompt
from completion.prompt.framing import Shape
from completion.prompt.layouts import Layout
from completion.prompt.planner import Planner
from completion.text.cursor import CursorContext
from completion.text.names import names_in
from completion.types import Options

# A fuller prompt is worth the wait for this many more tokens.
_PATIENCE_TOKENS = 8


@dataclass(frozen=True)
class Plan:
    prompt: Prompt
    shape: Shape
    max_tokens: int

    def request(self, layout: Layout) -> Request:
        family = self.shape.family
        stops = (*family.frame_markers, *family.file_markers, *family.ends)
        return Request(layout.segments, self.prompt.typed, layout.cache_key, self.max_tokens, stops)

    @property
    def fullest(self) -> Request:
        return self.request(self.prompt.frame.layouts.full[0])


class PromptBuilder:
    def __init__(self, backend: Backend, repository: str, root: Path | None) -> None:
        self.library = Library(root)
        self._backend = backend
        self._repository = repository
        self._planner = Planner(backend)

    async def plan(self, cursor: CursorContext, model: ModelInfo, options: Options) -> Plan:
        max_tokens = min(options.max_tokens, model.window // 2)
        wanted_tokens = options.context_tokens or sizing.context_tokens(model)
        shape = Shape(
            format_of(model, options.fim_format),
            min(wanted_tokens, model.window - max_tokens),
            options.suffix_share,
            self._repository,
            sizing.sketch_tokens(model),
            (options.exclude, options.disabled_languages) if options.cross_file else None,
        )
        has_others = options.cross_file and self.library.may_have_more_than(cursor)
        prompt = await self._planner.prompt_at(cursor, shape, has_others=has_others)
        return Plan(prompt, shape, max_tokens)

    async def with_full_context(
        self, plan: Plan, cursor: CursorContext, options: Options
    ) -> Request:
        """Searches only for a new frame. Later context counts once it has been read."""
        layouts = plan.prompt.frame.layouts
        if not layouts.was_searched:
            await self.search(plan, cursor, options)
        return await self.soonest(plan, layouts.full)

    async def search(self, plan: Plan, cursor: CursorContext, options: Options) -> None:
        """Gives the frame other context, if the line's names call for it."""
        layouts = plan.prompt.frame.layouts
        # The last word may be half typed.
        names = names_in(re.sub(r"\w+$", "", cursor.line_before[-300:]))
        if not options.cross_file or names == layouts.searched_for:
            return
        is_first, was_indexed = not layouts.was_searched, self.library.is_indexed
        frame = plan.prompt.frame
        room = Room(
            layouts.free_length, len(frame.prefix + plan.prompt.typed.text), len(frame.suffix)
        )
        selection = await self.library.select(cursor, options, room)
        if is_outdated(layouts.snippets, selection, cursor):
            await layouts.lay_out(
                self._backend, selection.snippets, cursor, plan.shape.sketch_tokens
            )
            if is_first:
                layouts.demote_older()
        layouts.was_searched, layouts.searched_for = True, names if was_indexed else None

    async def soonest(self, plan: Plan, layouts: list[Layout]) -> Request:
        """The fullest of those that are about as quick to read as the quickest."""
        requests = [plan.request(layout) for layout in layouts]
        if len(requests) == 1:
            return requests[0]
        unread = await self._backend.uncached_tokens(requests)
        bearable = 1.3 * min(unread) + _PATIENCE_TOKENS
        return next(r for r, tokens in zip(requests, unread, strict=True) if tokens <= bearable)
