"""Keeps each task's record as a line of JSON, so that a run resumes where it was stopped."""

import argparse
import json
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from harness.running import progress

Record = dict[str, Any]


class _Named(Protocol):
    @property
    def id(self) -> str: ...


_Task = TypeVar("_Task", bound=_Named)


def add_results_flags(arguments: argparse.ArgumentParser) -> None:
    add = arguments.add_argument
    add("--results", type=Path, default="results", help="delete a file there to redo it")
    add("--name", default="infilld", help="the same name resumes a run, and another starts one")


async def records_of(
    tasks: Sequence[_Task], attempt: Callable[[_Task], Awaitable[Record]], file: Path
) -> list[Record]:
    """Attempts only the tasks that the file lacks."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch()
    with file.open() as lines:
        done = {record["id"]: record for record in map(json.loads, lines)}
    for number, task in enumerate(tasks, 1):
        if task.id not in done:
            done[task.id] = {"id": task.id, **await attempt(task)}
            with file.open("a") as lines:
                print(json.dumps(done[task.id], ensure_ascii=False), file=lines)
            progress(f"{file.stem}: {number}/{len(tasks)} {task.id}")
    return [done[task.id] for task in tasks]
