"""The learning curve."""

import io
from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator

from qner.scoring import SUITABLE
from qner.training.annotation.project import Round

_COLOURS = ("#2456c9", "#c2570c")
_GREY = "#5b6472"


def plot(curves: Mapping[str, Sequence[Round]]) -> bytes:
    """A PNG of each curve's F, in its 95% interval, against the paper's "suitable" line."""
    figure = Figure(figsize=(7.6, 3), dpi=180, layout=ConstrainedLayoutEngine(w_pad=0.1))
    axes = figure.subplots()
    for (name, rounds), colour in zip(curves.items(), _COLOURS, strict=False):
        counts = [point.questions for point in rounds]
        low, high = [100 * point.low for point in rounds], [100 * point.high for point in rounds]
        scores = [100 * point.f_measure for point in rounds]
        axes.fill_between(counts, low, high, color=colour, alpha=0.12, linewidth=0)
        axes.plot(counts, scores, "o-", color=colour, markersize=4, label=name, clip_on=False)
    axes.axhline(100 * SUITABLE, color=_GREY, linestyle="--", linewidth=1, label="suitable")
    bottom, top = axes.get_ylim()
    axes.set_ylim(max(0, bottom - 2), min(100, top + 2))
    axes.set_xlim(0, max(10, axes.get_xlim()[1]))
    axes.set(xlabel="Questions labelled", ylabel="F on the golden set")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    figure.legend(loc="outside upper right", frameon=False, ncols=3)
    figure.savefig(image := io.BytesIO(), format="png", metadata={"Software": None})
    return image.getvalue()
