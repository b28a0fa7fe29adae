"""Whether a place gets a suggestion at all, and how long a one."""

import re
from dataclasses import replace
from functools import lru_cache

from pathspec import GitIgnoreSpec

from completion.postprocess.stop.watch import Scope
from completion.text.cursor import CursorContext, OpenFile
from completion.text.languages import canonical_id
from completion.types import Options, Suggestion
from completion.workspace.secrets import SECRET_FILES


def is_wanted(cursor: CursorContext, options: Options, *, invoked: bool) -> bool:
    if exclusion(cursor, options):
        return False
    return invoked or (options.auto_trigger and not re.match(r"\w", cursor.after))


def exclusion(file: CursorContext | OpenFile, options: Options) -> str | None:
    """Why the file gets no suggestions and is no context, if that is so."""
    if is_secret(file.path):
        return f"{file.path} gets no suggestions: files of that name hold secrets."
    if is_excluded(file.path, options):
        return f"{file.path} gets no suggestions: it matches the exclude setting."
    if canonical_id(file.language_id) in map(canonical_id, options.disabled_languages):
        return f"{file.path} gets no suggestions: {file.language_id} is in disabled_languages."
    return None


def is_secret(path: str) -> bool:
    return _spec(SECRET_FILES).match_file(path.lower())


def is_excluded(path: str, options: Options) -> bool:
    return any(_spec(patterns).match_file(path) for patterns in options.exclude)


def scope_at(cursor: CursorContext, options: Options, *, invoked: bool) -> Scope:
    if options.multiline != "auto":
        return "open" if options.multiline == "always" else "line"
    if not cursor.has_text_after:
        return "block"
    # Only the model knows where its text joins the rest of the line.
    return "open" if invoked or not cursor.line_before.strip() else "line"


def place_after(shown: Suggestion, cursor: CursorContext, options: Options) -> CursorContext:
    """Where the next suggestion will be wanted, once this one is accepted."""
    before, after = cursor.before + shown.text, cursor.after[shown.replaces :]
    if shown.caret is not None:
        before, after = cursor.before + shown.text[: shown.caret], shown.text[shown.caret :] + after
    elif options.multiline == "never":
        rest_of_line, line_break, below = after.partition("\n")
        before, after = f"{before}{rest_of_line}\n", line_break + below
    return replace(cursor, before=before, after=after)


@lru_cache(maxsize=8)
def _spec(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns)
