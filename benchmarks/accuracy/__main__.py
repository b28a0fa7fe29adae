import argparse
import asyncio
import json
import random
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from benchmarks import accuracy
from benchmarks.accuracy import arms, report, tasks
from benchmarks.accuracy.tasks import Task
from benchmarks.common import parser
from harness.running import progress

# Each set's size, and who attempts it.
SETS = {
    "single-line": (180, ("infilld", "llama-server")),
    "random-span": (60, ("infilld", "llama-server")),
    "cross-file": (60, ("infilld", "one file", "early context")),
    "other-lines": (90, ("infilld", "one file", "first prompt", "llama-server")),
}


def sample(name: str, flags: argparse.Namespace) -> list[Task]:
    rng = random.Random(flags.seed)
    if name in ("cross-file", "other-lines"):
        found = tasks.real_lines(flags.split, rng, is_cross_file=name == "cross-file")
    else:
        is_one_line = name == "single-line"
        kind = "SingleLineInfilling" if is_one_line else "RandomSpanInfillingLight"
        file = flags.humaneval / f"HumanEval-{kind}.jsonl.gz"
        found = tasks.humaneval(file, flags.split, rng, is_one_line=is_one_line)
    return list(islice(found, flags.count or SETS[name][0]))


def scored(task: Task, record: report.Record) -> report.Record:
    document = task.before + record["text"] + task.after[record["replaces"] :]
    is_shown = bool(record["text"])
    is_right = is_shown and task.is_solved_by(document)
    return record | {"is_right": is_right, "breaks": is_shown and task.is_broken_by(document)}


async def attempt(name: str, arm: str, flags: argparse.Namespace) -> dict[str, report.Record]:
    file = flags.results / f"{flags.split}-{flags.seed}-{name}-{arm.replace(' ', '-')}.jsonl"
    lines = file.read_text().splitlines() if file.exists() else []
    done = {record["id"]: record for record in map(json.loads, lines)}
    chosen = sample(name, flags)
    is_able = (flags.peer or arm != "llama-server") and arm in (flags.arms or [arm])
    if is_able and (left := [task for task in chosen if task.id not in done]):
        async with arms.started(arm, flags) as solve:
            for task in left:
                done[task.id] = {"id": task.id, **asdict(await solve(task))}
                with file.open("a") as results:
                    print(json.dumps(done[task.id]), file=results)
                progress(f"{name}, {arm}: {len(done)}/{len(chosen)}")
    return {task.id: scored(task, done[task.id]) for task in chosen if task.id in done}


async def main() -> None:
    arguments = parser(accuracy.__doc__)
    arguments.add_argument("--humaneval", type=Path, help="the folder of HumanEval-Infilling")
    arguments.add_argument("--peer", type=Path, help="llama-server")
    arguments.add_argument("--split", choices=("tune", "report"), default="report")
    arguments.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    arguments.add_argument(
        "--arms", nargs="+", help="run only these, and report the others' kept results"
    )
    arguments.add_argument("--count", type=int, help="tasks in each set")
    arguments.add_argument(
        "--results", type=Path, default="results", help="delete an arm's file to redo it"
    )
    flags = arguments.parse_args()
    flags.results.mkdir(parents=True, exist_ok=True)
    names = [
        name for name in flags.sets if flags.humaneval or name in ("cross-file", "other-lines")
    ]
    records = {
        name: {arm: await attempt(name, arm, flags) for arm in SETS[name][1]} for name in names
    }
    report.print_comparisons(records)


asyncio.run(main())
