from completion.context.neighbours import is_new
from completion.context.outline import outline
from completion.context.search import Search
from completion.context.snippet import Snippet
from completion.text.languages import id_for_file
from completion.workspace.workspace import Snapshot


def find(search: Search, snapshot: Snapshot, budget: int) -> list[Snippet]:
    """For a new file: its subject, a sibling and the file just left. For any prose: the last."""
    cursor, near = snapshot.cursor, search.neighbours
    wanted = [*near] * is_new(cursor) + [near.just_left] * search.is_prose
    paths = [path for path in dict.fromkeys(wanted) if path and search.files.get(path, "").strip()]
    snippets = []
    # What a short one leaves goes to the next.
    for number, path in enumerate(sorted(paths, key=lambda path: len(search.files[path]))):
        room = budget // (len(paths) - number) - len(path)
        if len(text := search.files[path].strip("\n")) > room:
            text = _outline(text, path) if path == near.subject else _likest(search, path, room)
            text = text[: max(room, 0)].rpartition("\n")[0] if len(text) > room else text
        snippets.append(Snippet(path, text))
        budget -= len(path) + len(text)
    return snippets


def _outline(text: str, path: str) -> str:
    return "\n".join(entry.text for entry in outline(text, id_for_file(path)))


def _likest(search: Search, path: str, room: int) -> str:
    """From the file's start, or for prose from where its lines share the most names with it."""
    lines, rows = search.matches.lines[path], search.matches.names[path]
    count = max(room * len(lines) // len(search.files[path]), 1)
    starts = range(len(lines) if search.is_prose else 1)
    start = max(starts, key=lambda n: search.matches.worth(frozenset().union(*rows[n : n + count])))
    start = next((n for n in range(start, len(rows)) if rows[n]), 0) if start else 0
    return "\n".join(line.text for line in lines[start:])
