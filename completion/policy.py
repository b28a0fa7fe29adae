"""Whether a place gets a suggestion at all, and how long a one."""

import re
from functools import lru_cache

from pathspec import GitIgnoreSpec

from completion.cursor import Cursor
from completion.languages import canonical_id
from completion.options import Options
from completion.stop.watch import Scope


def is_wanted(cursor: Cursor, options: Options, *, invoked: bool) -> bool:
    if is_excluded(cursor.path, options):
        return False
    if canonical_id(cursor.language_id) in map(canonical_id, options.disabled_languages):
        return False
    return invoked or (options.auto_trigger and not re.match(r"\w", cursor.after))


def is_excluded(path: str, options: Options) -> bool:
    return any(_spec(patterns).match_file(path) for patterns in options.exclude)


def scope_at(cursor: Cursor, options: Options, *, invoked: bool) -> Scope:
    if options.multiline != "auto":
        return "open" if options.multiline == "always" else "line"
    if not cursor.has_text_after:
        return "block"
    # Only the model knows where its text joins the rest of the line.
    return "open" if invoked or not cursor.line_before.strip() else "line"


@lru_cache(maxsize=8)
def _spec(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns)
