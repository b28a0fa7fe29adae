import argparse
import random
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks import oracle
from benchmarks.common import print_table
from benchmarks.oracle.accepting import accepted
from benchmarks.oracle.damage import outcome
from benchmarks.oracle.repeats import count_repeats
from benchmarks.oracle.sources import texts_by_language
from benchmarks.oracle.spans import KINDS, Span, sample


def show(span: Span, document: str | None, title: str) -> None:
    near = "\n".join(span.before.split("\n")[-2:]) + "‸" + "\n".join(span.after.split("\n")[:2])
    below = len(span.after.partition("\n")[2])
    result = document and document[len(span.before) : len(document) - below]
    print(f"{title}\n  in   {near!r}\n  says {span.model_says!r}\n  gave {result!r}")


def share(counts: Counter[str]) -> str:
    """A span that is hidden counts as damaged."""
    wrong = counts["damaged"] + counts["hidden"]
    return f"{wrong} of {counts.total()} ({wrong / max(counts.total(), 1):.1%})"


def main() -> None:
    arguments = argparse.ArgumentParser(description=oracle.__doc__)
    arguments.add_argument("folders", type=Path, nargs="+", help="checkouts of real code")
    arguments.add_argument("--count", type=int, default=30, help="spans of a kind and language")
    arguments.add_argument("--seed", type=int, default=1)
    arguments.add_argument("--languages", nargs="+")
    arguments.add_argument("--show", action="store_true", help="print each damaged span")
    flags = arguments.parse_args()
    files = [path for folder in flags.folders for path in folder.rglob("*")]
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    repeats = []
    for language_id, texts in texts_by_language(files).items():
        if flags.languages and language_id not in flags.languages:
            continue
        repeats.append(count_repeats(texts, language_id, flags.count, random.Random(flags.seed)))
        for kind in KINDS:
            rng = random.Random(f"{flags.seed} {language_id} {kind}")
            for span in sample(texts, kind, flags.count, rng):
                document = accepted(span, language_id)
                result = outcome(span, document)
                counts[language_id][kind][result] += 1
                if flags.show and result in ("damaged", "hidden"):
                    show(span, document, f"{language_id}, {kind}")
    totals = {kind: sum((row[kind] for row in counts.values()), Counter()) for kind in KINDS}
    rows = [(name, *(share(row[kind]) for kind in KINDS)) for name, row in counts.items()]
    print_table(("Damaged", *KINDS), [*rows, ("All", *map(share, totals.values()))])
    print(f"{len(counts)} languages: {share(total := sum(totals.values(), Counter()))}, {total}")
    copies, offered, lines, repeated, tried, lost = map(sum, zip(*repeats, strict=True))
    print(f"Copies of the line below that are offered: {offered} of {copies}")
    print(f"Lines that really repeat the next: {repeated} of {lines}; hidden: {lost} of {tried}")


main()
