"""Learning curves, as SVG."""

import io
from collections.abc import Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qner.scoring import SUITABLE
from qner.training.study.tables import Row

_MARKERS = "os^Dv"


def plot_curves(grid: Sequence[Row], panels: Sequence[Sequence[str]]) -> bytes:
    """A panel for each of the grid's columns that `panels` lays out, all on one scale."""
    figure = Figure(figsize=(10, 1 + 3 * len(panels)), layout="constrained")
    axes = figure.subplots(len(panels), len(panels[0]), sharex=True, sharey=True, squeeze=False)
    for row, columns in zip(axes, panels, strict=True):
        for panel, column in zip(row, columns, strict=True):
            _draw(panel, grid, column)
    for panel in axes[-1]:
        panel.set_xlabel("Questions")
    figure.legend(
        *axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False
    )
    # Text stays text, and the same results give the same bytes.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "qner"}):
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return svg.getvalue()


def heading(column: str) -> str:
    measure, _, label = column.replace("f_measure", "f").partition("_")
    return f"{measure.capitalize()} {label.upper()}".strip()


def _draw(panel: Axes, grid: Sequence[Row], column: str) -> None:
    amounts = sorted({row["articles"] for row in grid}, reverse=True)
    for i, articles in enumerate(amounts):
        rows = [row for row in grid if row["articles"] == articles]
        panel.plot(
            [row["questions"] for row in rows],
            [row[column] for row in rows],
            marker=_MARKERS[i % len(_MARKERS)],
            markersize=4,
            label=f"{articles:,} articles",
        )
    if not grid[0]["questions"]:
        panel.axhline(grid[0][column], color="grey", linestyle="--", label="No questions")
    if column == "f_measure":
        panel.axhline(100 * SUITABLE, color="black", linestyle=":", label="Suitable")
    panel.set_title(f"{heading(column)} (%)")
    panel.grid(alpha=0.25)
    panel.spines[["top", "right"]].set_visible(False)
