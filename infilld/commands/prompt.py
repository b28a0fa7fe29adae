import sys

import click

from completion.policy import exclusion
from infilld.errors import CommandError
from infilld.flags import Flags
from infilld.location import FileLocation
from infilld.terminal import completer_at, print_json, print_result, show_download


async def prompt(place: str, flags: Flags, *, as_json: bool) -> int:
    location = FileLocation.parse(place)
    completer = await completer_at(location.root, flags, show_download)
    if reason := exclusion(location.cursor, completer.options):
        raise CommandError(reason)
    rendering = await completer.render(location.cursor)
    if as_json:
        print_json({"tokens": rendering.tokens, "text": rendering.marked("{}")})
    elif sys.stdout.isatty():
        print_result(rendering.marked(click.style("⟦{}⟧", fg="cyan", bold=True)))
    else:
        print_result(rendering.marked())
    return 0
