"""Accuracy against speed, in one picture."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.tables import OURS

_OURS, _PEERS = "#0b5cad", "#666666"
_PLACES = {
    "default": ((-9, -3), "right"),
    "fast": ((5, -17), "right"),
    "spaCy trf": ((0, 8), "center"),
    "BERT uncased": ((0, -15), "center"),
}


def draw(points: Mapping[str, tuple[float, float]], ceiling: float, path: Path) -> None:
    """`points` are each system's requests a second and F1. `ceiling` is an empty route's rate."""
    figure = Figure(figsize=(8, 4.4), dpi=130, layout="constrained")
    axes = figure.subplots()
    for system, point in points.items():
        ours = system in OURS
        colour = _OURS if ours else _PEERS
        axes.scatter(*point, s=90 if ours else 45, color=colour, zorder=3)
        # Names lie to the side of their points, but for those that have a close neighbour there.
        offset, side = _PLACES.get(system, ((8, -3), "left"))
        axes.annotate(
            f"qner {system}" if ours else system,
            point,
            xytext=offset,
            textcoords="offset points",
            ha=side,
            color=colour,
            weight="bold" if ours else "normal",
        )
    rates, scores = zip(*points.values(), strict=True)
    floor = min(scores) - 6
    axes.axvline(ceiling, color=_PEERS, linestyle=":")
    axes.text(ceiling * 1.07, floor + 1, "An empty Flask route", rotation=90, color=_PEERS)
    axes.set(
        xscale="log",
        xlim=(min(rates) / 2, ceiling * 1.6),
        ylim=(floor, 100),
        xlabel="Requests a second over HTTP, on one core (log scale)",
        ylabel="F1 on the two model-labelled dev sets",
    )
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(color="#e8e8e8")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)
