"""In a new file, a model that builds on the cursor's own indent is left alone."""

import asyncio
from dataclasses import replace

import pytest

from tests.support.accepting import ScriptedBackend, accepted, completer_on, cursor_in


@pytest.mark.parametrize("unit", ["  ", "    ", "\t"])
@pytest.mark.parametrize("typed", ["if ok:", "if"])
def test_a_block_below_the_only_indented_line_stays_deeper(unit, typed):
    whole = f"if ok:\n{unit * 2}go()\n{unit * 2}stop()"
    assert completed(f"def f():\n{unit}{typed}‸\n", whole[len(typed) :], unit) == (
        f"def f():\n{unit}{whole}\n"
    )


@pytest.mark.parametrize("unit", ["    ", "\t"])
def test_so_does_one_that_starts_on_a_blank_indent(unit):
    whole = f"if ok:\n{unit * 2}go()"
    assert completed(f"def f():\n{unit}‸\n", whole, unit) == f"def f():\n{unit}{whole}\n"


def completed(document, model_says, unit):
    completer = completer_on(ScriptedBackend([model_says.encode()]))
    cursor = replace(cursor_in(document), indent_unit=unit)
    return accepted(document, asyncio.run(completer.complete(cursor, invoked=True)).suggestion)
