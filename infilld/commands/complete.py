from dataclasses import asdict

from completion.policy import exclusion
from completion.types import Suggestion
from infilld.flags import Flags
from infilld.location import FileLocation
from infilld.terminal import completer_at, print_json, print_result, show_condition, warn


async def complete(place: str, flags: Flags, *, as_json: bool) -> int:
    location = FileLocation.parse(place)
    completer = await completer_at(location.root, flags, show_condition)
    if reason := exclusion(location.cursor, completer.options):
        warn(reason)
    answer = await completer.complete(location.cursor, invoked=True)
    suggestion = answer.suggestion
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
