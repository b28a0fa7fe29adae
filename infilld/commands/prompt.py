import sys

import click

from backends.interface import Marker
from completion.policy import is_excluded
from infilld.errors import CommandError
from infilld.flags import Flags
from infilld.location import Location
from infilld.terminal import completer_at, print_json, print_result


async def prompt(place: str, flags: Flags, *, as_json: bool) -> int:
    location = Location.parse(place)
    completer = completer_at(location.root, flags)
    if is_excluded(location.cursor.path, completer.options):
        raise CommandError(f"{location.file} never enters a prompt. See the exclude setting.")
    rendering = await completer.render(location.cursor)
    if as_json:
        text = "".join(p.spelling if isinstance(p, Marker) else p for p in rendering.parts)
        print_json({"tokens": rendering.tokens, "text": text})
    else:
        print_result("".join(_marked(p) if isinstance(p, Marker) else p for p in rendering.parts))
    return 0


def _marked(marker: Marker) -> str:
    """Tells a control token from text that spells it."""
    marked = f"⟦{marker.spelling}⟧"
    return click.style(marked, fg="cyan", bold=True) if sys.stdout.isatty() else marked
