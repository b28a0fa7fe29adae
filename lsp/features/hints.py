"""Takes what the editor's other language servers have found at the caret."""

from dataclasses import replace

from completion.workspace.hints import Hint
from lsp.documents.store import Documents
from lsp.documents.uris import file_path
from lsp.extensions import FoundMembers, FoundSignature
from lsp.features.suggestions import Suggestions

MOST_MEMBERS, _MOST_FILES = 1000, 20


def take_hint(
    documents: Documents, suggestions: Suggestions, found: FoundMembers | FoundSignature
) -> None:
    document = documents.get(found.text_document.uri)
    if document is None or document.is_too_long:
        return
    cursor = document.cursor_at(document.place(found.position).offset)
    files = [*map(file_path, dict.fromkeys(found.defined_in))]
    # Text from a place that is no file cannot be checked against the exclusions.
    is_known = all(files) and len(files) <= _MOST_FILES
    hint = Hint(cursor.path, cursor.before, tuple(filter(None, files)) if is_known else ())
    if isinstance(found, FoundSignature):
        hint = replace(hint, signature=_one_line(found.label))
    else:
        members = {
            _one_line(m.name): _one_line(m.detail or "") for m in found.members[:MOST_MEMBERS]
        }
        is_complete = not found.is_incomplete and len(found.members) <= MOST_MEMBERS
        hint = replace(hint, members=members, is_complete=is_complete)
    documents.workspace_of(document).put_hint(hint)
    suggestions.reconsider()


def _one_line(text: str) -> str:
    return " ".join(text[:1000].split())
