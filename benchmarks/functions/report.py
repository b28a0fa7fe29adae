"""Scores the kept records, and prints the figures."""

from collections.abc import Iterable

from benchmarks.accuracy.tasks import Task
from benchmarks.common import percentile, print_table, share
from benchmarks.functions.judging import document, is_finished, verdict
from benchmarks.resuming import Record


def passes(task: Task, record: Record) -> bool:
    return bool(task.test) and task.is_solved_by(document(task, record["body"]))


def scored(task: Task, record: Record) -> Record:
    is_right = passes(task, record)
    accepted, stages = [], []
    for ask in record["asks"]:
        bodies = [stage["body"] for stage in ask["shown"]]
        verdicts = [body and verdict(task, ask["before"], body) for body in bodies]
        accepted += filter(None, verdicts[-1:] if ask["is_taken"] else [])
        stages += filter(None, verdicts[:-1])
    return record | {
        "passes": is_right,
        "is_finished": is_right or is_finished(task, record["body"]),
        "accepted": accepted,
        "stages": stages,
        **_times(record["asks"][0]["shown"]),
    }


def _times(shown: list[Record]) -> Record:
    if not (whole := shown[-1]["body"]):
        return {}
    line = whole.lstrip().partition("\n")[0]
    first = next(stage for stage in shown if (stage["body"] or "").lstrip().startswith(line))
    return {"first_line_s": first["s"], "block_s": shown[-1]["s"]}


def print_sets(sets: dict[str, list[Record]]) -> None:
    everything = [record for records in sets.values() for record in records]
    header = (
        *("Tasks", "Starts with a suggestion", "Finished", "Median Tabs", "Unparsable Tabs"),
        *("Unparsable earlier stages", "First line, s", "Whole block, s"),
    )
    print_table(header, (_row(*each) for each in (sets | {"all": everything}).items()))


def print_pass_rates(ours: list[Record], greedy: dict[str, list[bool]]) -> None:
    tabbed = [record["passes"] for record in ours]
    rows = [("Tab alone", share(tabbed), "")]
    for prompt, passed in greedy.items():
        gain = 100 * (sum(tabbed) - sum(passed)) / len(tabbed)
        rows.append((f"Greedy, {prompt}", share(passed), f"{gain:+.0f}"))
    print_table(("HumanEval", "Pass their tests", "Tab's lead, points"), rows)


def _row(name: str, records: list[Record]) -> tuple[str, ...]:
    started = [record for record in records if "block_s" in record]
    return (
        name,
        share("block_s" in record for record in records),
        share(record["is_finished"] for record in records),
        f"{percentile((record['tabs'] for record in records if record['is_finished']), 50):g}",
        _faults(each for record in records for each in record["accepted"]),
        _faults(each for record in records for each in record["stages"]),
        f"{percentile((record['first_line_s'] for record in started), 50):.1f}",
        f"{percentile((record['block_s'] for record in started), 50):.1f}",
    )


def _faults(verdicts: Iterable[str]) -> str:
    verdicts = list(verdicts)
    return f"{share(each != 'sound' for each in verdicts)}; {verdicts.count('left open')} only open"
