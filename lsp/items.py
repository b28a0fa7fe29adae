"""A suggestion as an editor takes it."""

import re
from dataclasses import dataclass

from lsprotocol import types

from completion.cursor import Cursor
from completion.lines import indentation
from completion.suggestion import Suggestion
from lsp.capabilities import PLACE_CARET
from lsp.service import CaretForm
from lsp.text import Place
from lsp.workspace import Document

# A snippet repeats its line, which is not worth it in minified code.
_MAX_SNIPPET_COLUMN = 2000


@dataclass(frozen=True)
class Site:
    """Where an item goes: `lead`, then the suggestion, replace the line from `start` to `end`.

    `lead` is the entry selected in the editor's suggest list. `cursor` sees it as already there.
    """

    document: Document
    start: Place
    end: Place
    lead: str
    cursor: Cursor

    @classmethod
    def at(
        cls,
        document: Document,
        position: types.Position,
        selected: types.SelectedCompletionInfo | None = None,
    ) -> "Site":
        if selected is not None:
            start, end = document.place(selected.range.start), document.place(selected.range.end)
            if start.line == end.line and start <= end and not re.search("[\r\n]", selected.text):
                accepted = document.edited(selected.range, selected.text)
                cursor = accepted.cursor_at(start.offset + len(selected.text))
                return cls(document, start, end, selected.text, cursor)
        place = document.place(position)
        return cls(document, place, place, "", document.cursor_at(place.offset))

    def span(self, suggestion: Suggestion, start_column: int) -> types.Range:
        replaced = self.document.encoding.width(self.cursor.after[: suggestion.replaces])
        return types.Range(
            types.Position(self.start.line, start_column),
            types.Position(self.start.line, self.end.column + replaced),
        )

    def position_after(self, inserted: str) -> types.Position:
        *whole_lines, last_line = (self.lead + inserted).split("\n")
        column = self.document.encoding.width(last_line) + (0 if whole_lines else self.start.column)
        return types.Position(self.start.line + len(whole_lines), column)


def inline_item(
    site: Site, suggestion: Suggestion, form: CaretForm, indents: types.FormattingOptions | None
) -> types.InlineCompletionItem:
    text, caret = suggestion.text, suggestion.caret
    plain = types.InlineCompletionItem(
        site.lead + text, range=site.span(suggestion, site.start.column)
    )
    if caret is None or caret == len(text) or form == "none":
        return plain
    if form == "snippet" and _survives_as_snippet(site, text, indents):
        # From column 0, or VS Code indents the later lines a second time.
        value = snippet(site.cursor.line_before + text[:caret], text[caret:])
        return types.InlineCompletionItem(types.StringValue(value), range=site.span(suggestion, 0))
    position = site.position_after(text[:caret])
    arguments = [site.document.uri, position.line, position.character]
    plain.command = types.Command("Place the caret", command=PLACE_CARET, arguments=arguments)
    return plain


def snippet(before_caret: str, after_caret: str) -> str:
    return "$0".join(re.sub(r"[\\$}]", r"\\\g<0>", part) for part in (before_caret, after_caret))


def _survives_as_snippet(site: Site, text: str, indents: types.FormattingOptions | None) -> bool:
    """VS Code rewrites a snippet's leading white space in the editor's own style."""
    cursor = site.cursor
    if site.start.column > _MAX_SNIPPET_COLUMN:
        return False
    if indents is None:
        nearby = (*cursor.lines_above, cursor.line_before, *cursor.lines_below)
        uses_tabs = any(line.startswith("\t") for line in nearby)
        indents = types.FormattingOptions(tab_size=2, insert_spaces=not uses_tabs)
    kept = " *" if indents.insert_spaces else rf"\t* {{0,{max(indents.tab_size - 1, 0)}}}"
    lines = (cursor.line_before + text).split("\n")
    return all(re.fullmatch(kept, indentation(line)) for line in lines)
