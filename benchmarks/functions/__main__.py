import argparse
import asyncio
import json
import random
import tempfile
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import islice
from pathlib import Path

from backends.local.backend import LocalBackend
from backends.local.spec import ModelSpec
from benchmarks import functions
from benchmarks.accuracy.tasks import Task
from benchmarks.common import parser
from benchmarks.functions import greedy, report, tasks
from benchmarks.functions.report import Record
from benchmarks.functions.tabbing import write_by_tab
from benchmarks.serving import add_server_flags, editor_on
from harness.running import private_engine, progress

SETS = {"humaneval": 40, **dict.fromkeys(tasks.EXTENSIONS, 6)}


def sample(name: str, flags: argparse.Namespace) -> list[Task]:
    rng = random.Random(flags.seed)
    if name == "humaneval":
        found = tasks.humaneval(flags.humaneval, flags.split, rng) if flags.humaneval else []
    else:
        found = tasks.real_bodies(flags.code, name, flags.split, rng)
    return list(islice(found, flags.count or SETS[name]))


async def kept(
    name: str,
    chosen: list[Task],
    attempt: Callable[[Task], Awaitable[Record]],
    flags: argparse.Namespace,
) -> list[Record]:
    """Attempts only the tasks that the results folder lacks."""
    file = flags.results / f"functions-{flags.split}-{flags.seed}-{name}.jsonl"
    lines = file.read_text().splitlines() if file.exists() else []
    done = {record["id"]: record for record in map(json.loads, lines)}
    for number, task in enumerate(chosen, 1):
        if task.id not in done:
            done[task.id] = {"id": task.id, **await attempt(task)}
            with file.open("a") as results:
                print(json.dumps(done[task.id], ensure_ascii=False), file=results)
            progress(f"{name}: {number}/{len(chosen)} {task.id}")
    return [done[task.id] for task in chosen]


async def tabbed(task: Task, flags: argparse.Namespace) -> Record:
    """In a window of its own, so that no task is context for the next."""
    with tempfile.TemporaryDirectory() as empty:
        async with editor_on(task.root or Path(empty), flags) as editor:
            record = await write_by_tab(editor, task, is_patient=flags.patient)
    header = task.before.rstrip().rpartition("\n")[2]
    return report.scored(task, {"header": header, "truth": task.truth, **record})


async def greedy_passes(problems: list[Task], flags: argparse.Namespace) -> dict[str, list[bool]]:
    backend = LocalBackend(ModelSpec(str(flags.model), threads=flags.threads), lambda _: None)

    async def attempt(prompt: str, task: Task) -> Record:
        record = {"body": await greedy.greedy_body(backend, task, prompt)}
        return record | {"passes": report.passes(task, record)}

    passed = {}
    try:
        for prompt in flags.greedy:
            records = await kept(f"greedy-{prompt}", problems, partial(attempt, prompt), flags)
            passed[prompt] = [record["passes"] for record in records]
    finally:
        await backend.close()
    return passed


def parse_flags() -> argparse.Namespace:
    arguments = parser(functions.__doc__)
    add_server_flags(arguments)
    add = arguments.add_argument
    add("--humaneval", type=Path, help="the folder of HumanEval-Infilling")
    add("--code", type=Path, nargs="+", default=[], help="projects to cut real bodies from")
    add("--split", choices=("tune", "report"), default="report")
    add("--sets", nargs="+", choices=SETS, default=list(SETS))
    add("--count", type=int, help="tasks in each set")
    add("--greedy", nargs="*", choices=greedy.PROMPTS, default=greedy.PROMPTS, help="baselines")
    add("--patient", action="store_true", help="wait until idle, at the start and before each Tab")
    add("--results", type=Path, default="results", help="delete a file there to redo it")
    add("--name", default="infilld", help="another name is another run, with the same baselines")
    return arguments.parse_args()


async def main() -> None:
    flags = parse_flags()
    sets = {name: chosen for name in flags.sets if (chosen := sample(name, flags))}
    if not sets:
        raise SystemExit("There are no tasks. Give --humaneval or --code.")
    flags.results.mkdir(parents=True, exist_ok=True)
    async with private_engine():
        records = {
            name: await kept(f"{flags.name}-{name}", chosen, partial(tabbed, flags=flags), flags)
            for name, chosen in sets.items()
        }
    report.print_sets(records)
    if "humaneval" in sets:
        baselines = {} if flags.replay else await greedy_passes(sets["humaneval"], flags)
        report.print_pass_rates(records["humaneval"], baselines)


asyncio.run(main())
