"""Prints the figures, by language and in all."""

from benchmarks.common import percentile, print_table, share
from benchmarks.resuming import Record


def print_commits(records: list[Record], decode_step_ms: float) -> None:
    header = (
        *("Commits", "Steps with a right offer", "Shown edits that are right"),
        *("Silence after the last hunk", "Time to an offer, ms", "In decode steps"),
    )
    groups = _grouped(records, "language")
    print_table(header, ((name, *_commits_row(each, decode_step_ms)) for name, each in groups))


def print_renames(records: list[Record]) -> None:
    header = ("Renames", "Finished by Tab", "First offer, ms", "Next of a chain, ms")
    groups = _grouped(records, "language", "kind")
    print_table(header, ((name, *_renames_row(each)) for name, each in groups))


def _commits_row(records: list[Record], decode_step_ms: float) -> tuple[str, ...]:
    shown = [step for record in records for step in record["steps"] if step["offer"]]
    ms = percentile((step["ms"] for step in shown), 50)
    return (
        share(step["is_right"] for record in records for step in record["steps"][:-1]),
        share(step["is_right"] for step in shown),
        share(not record["steps"][-1]["offer"] for record in records),
        f"{ms:.0f}",
        f"{ms / decode_step_ms:.0f}",
    )


def _renames_row(records: list[Record]) -> tuple[str, ...]:
    waits = [[offer["ms"] for offer in record["offers"]] for record in records]
    return (
        share(record["is_finished"] for record in records),
        f"{percentile((ms for chain in waits for ms in chain[:1]), 50):.0f}",
        f"{percentile((ms for chain in waits for ms in chain[1:]), 50):.0f}",
    )


def _grouped(records: list[Record], *keys: str) -> list[tuple[str, list[Record]]]:
    groups = [
        (name, [record for record in records if record[key] == name])
        for key in keys
        for name in sorted({record[key] for record in records})
    ]
    return [*groups, ("all", records)]
