"""The plot: what was on screen before a key, and how long a first word took."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.recorded.figures import first_word_waits, outcome_shares
from benchmarks.recorded.results import Results, Run

_COLOURS = {
    "right": "#009e73",
    "wrong": "#d55e00",
    "nothing": "#cccccc",
    "no answer yet": "#f0e442",
}


def plot(results: Results, path: Path) -> None:
    panels = [
        (draw, runs)
        for mode, draw in (("paced", _draw_outcomes), ("stepped", _draw_waits))
        if (runs := {name: modes[mode] for name, modes in results.sides.items() if mode in modes})
    ]
    figure = Figure(figsize=(5.5 * len(panels), 3.4), layout="constrained")
    for number, (draw, runs) in enumerate(panels, 1):
        draw(figure.add_subplot(1, len(panels), number), runs)
    figure.savefig(path, dpi=110)


def _draw_outcomes(axes: Axes, runs: dict[str, Run]) -> None:
    shares = [outcome_shares(run.records) for run in runs.values()]
    left = [0.0] * len(runs)
    for outcome, colour in _COLOURS.items():
        widths = [100 * share[outcome] for share in shares]
        bars = axes.barh(list(runs), widths, left=left, color=colour, label=outcome)
        axes.bar_label(bars, [f"{w:.0f}" if w >= 4 else "" for w in widths], label_type="center")
        left = [start + width for start, width in zip(left, widths, strict=True)]
    axes.invert_yaxis()
    axes.set(xlim=(0, 100), xlabel="The next word on screen, % of typed keys (paced)")
    axes.legend(ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False, fontsize=8)


def _draw_waits(axes: Axes, runs: dict[str, Run]) -> None:
    for name, run in runs.items():
        if waits := first_word_waits(run.records):
            axes.ecdf(waits, label=name)
    axes.set(xlabel="Milliseconds to the model's first word (stepped)", ylabel="Share of keys")
    axes.grid(alpha=0.3)
    if axes.lines:
        axes.set_xscale("log")
        axes.legend()
