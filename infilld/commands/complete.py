from dataclasses import asdict

from completion.suggestion import Suggestion
from infilld.flags import Flags
from infilld.location import Location
from infilld.terminal import completer_at, print_json, print_result, warn


async def complete(place: str, flags: Flags, *, as_json: bool) -> int:
    location = Location.parse(place)
    answer = await completer_at(location.root, flags).complete(location.cursor, invoked=True)
    suggestion = answer.suggestion
    if answer.finish_reason == "skipped":
        warn(f"{location.file} gets no suggestions. See exclude and disabled_languages.")
    if as_json:
        document, caret = location.accepting(suggestion or Suggestion())
        print_json(
            {
                "text": suggestion and suggestion.text,
                "document": document,
                "caret": caret,
                "backend": answer.backend,
                "finish_reason": answer.finish_reason,
                **asdict(answer.cost),
            }
        )
    elif suggestion:
        print_result(suggestion.text)
    return 0
