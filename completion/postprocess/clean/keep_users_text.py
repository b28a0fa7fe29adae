from completion.text.cursor import CursorContext
from completion.types import Suggestion


def keep_users_text(suggestion: Suggestion, cursor: CursorContext) -> Suggestion:
    """Whatever the other filters did, each replaced character is in the suggestion, in order."""
    replaced = cursor.after[: suggestion.replaces]
    if _holds(suggestion.text, replaced):
        return suggestion
    if not _holds(suggestion.text, "".join(replaced.split())):
        return Suggestion()
    # The model has left out the space in `{ ‸ }`. Matching from the end puts it by its closer.
    place = len(suggestion.text)
    for character in reversed(replaced):
        if not character.isspace():
            place = suggestion.text.rfind(character, 0, place)
        elif suggestion.text.endswith(character, 0, place):
            place -= 1
        else:
            suggestion = suggestion.spliced(place, place, character)
    return suggestion


def _holds(text: str, characters: str) -> bool:
    remaining = iter(text)
    return all(character in remaining for character in characters)
