"""When other context is worth reading the prompt again for."""

from completion.context.library import Selection
from completion.context.snippet import Snippet
from completion.text.cursor import CursorContext
from completion.text.names import defined_in, names_in

# Below this share of names in common, the cursor has moved on to another subject.
_SAME_SUBJECT = 0.25


def is_outdated(held: tuple[Snippet, ...], fresh: Selection, cursor: CursorContext) -> bool:
    held_names = names_in("\n".join(snippet.text for snippet in held))
    fresh_text = "\n".join(snippet.text for snippet in fresh.snippets)
    fresh_names = names_in(fresh_text)
    lacks_a_definition = names_in(cursor.line_before[-300:]) & (defined_in(fresh_text) - held_names)
    has_been_edited = any(
        not names_in(snippet.text) <= names_in(fresh.files[snippet.path])
        for snippet in held
        if snippet.path in fresh.files and snippet.path != cursor.path
    )
    has_moved_on = len(held_names & fresh_names) < _SAME_SUBJECT * len(fresh_names)
    return bool(lacks_a_definition) or has_been_edited or has_moved_on
