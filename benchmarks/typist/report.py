"""The tables and the plot."""

from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from benchmarks.common import percentile, print_table
from benchmarks.typist.modes import Step


@dataclass
class Result:
    name: str
    steps: list[Step] = field(default_factory=list)
    saved_share: float = 0.0
    peak_mb: float = 0.0

    def of_kind(self, kind: str) -> list[Step]:
        return [step for step in self.steps if step.kind == kind]

    def ms(self, kind: str, share: float) -> float:
        return 1000 * percentile((step.seconds for step in self.of_kind(kind)), share)

    def column(self) -> dict[str, str]:
        judged = [step.is_right for step in self.steps if step.is_right is not None]
        evaluated = median(step.prompt_tokens_evaluated for step in self.of_kind("miss"))

        def spread(kind: str) -> str:
            return f"{self.ms(kind, 50):.1f} / {self.ms(kind, 95):.1f} ({len(self.of_kind(kind))})"

        return {
            "Needs the model, p50 / p95 ms (count)": spread("miss"),
            "From memory, p50 / p95 ms (count)": spread("hit"),
            "First in a cold file, p50 / p95 ms (count)": spread("cold"),
            "First after a jump, p50 / p95 ms (count)": spread("jump"),
            "Prompt tokens evaluated, median": f"{evaluated:g}",
            "Rest of the line exactly right": f"{sum(judged)} of {len(judged)}",
            "Keystrokes saved, paced": f"{self.saved_share:.0%}",
            "Peak memory, MB": f"{self.peak_mb:.0f}",
        }


def print_results(results: list[Result]) -> None:
    columns = [result.column() for result in results]
    rows = [[label, *(column[label] for column in columns)] for label in columns[0]]
    print_table(["", *(result.name for result in results)], rows)
    ours, *peers = results
    cases = {"p50": ("miss", 50), "p95": ("miss", 95), "First in a cold file": ("cold", 50)}
    ratios = [
        [peer.name, *(f"{peer.ms(*case) / ours.ms(*case):.1f}" for case in cases.values())]
        for peer in peers
    ]
    print_table(["Times faster than", *cases], ratios)


def plot(results: list[Result], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    for result in results:
        axes.ecdf([1000 * step.seconds for step in result.of_kind("miss")], label=result.name)
    axes.set(xscale="log", xlabel="Milliseconds to a suggestion that needs the model")
    axes.set(ylabel="Share of keystrokes")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)
