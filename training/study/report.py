"""Write a study's results: CSV files, Figure 2, and one page that needs no other file."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from qner.files import write_atomically
from qner.training.study.plots import heading, plot_curves
from qner.training.study.tables import BY_LABEL, MEASURES, Tables, rows_to_csv

REPORT = "report.html"


def write_report(folder: Path, tables: Tables, facts: Mapping[str, str]) -> None:
    """`facts` say what was studied, and head the page."""
    plots = {
        "f_measure": plot_curves(tables.grid, [["f_measure"]]),
        "figure2": plot_curves(tables.grid, [MEASURES[:2]]),
        "by_label": plot_curves(tables.grid, [BY_LABEL[:3], BY_LABEL[3:]]),
    }
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    templates.filters.update(heading=heading, percent="{:.2f}".format, count="{:,}".format)
    page = templates.get_template(REPORT).render(
        facts=facts,
        tables=tables,
        measures=MEASURES,
        by_label=BY_LABEL,
        plots={name: b64encode(svg).decode() for name, svg in plots.items()},
    )
    write_atomically(folder / REPORT, page.encode(errors="replace"))
    write_atomically(folder / "figure2.svg", plots["figure2"])
    for name, rows in ("table2.csv", tables.techniques), ("tables3-4.csv", tables.grid):
        if rows:
            write_atomically(folder / name, rows_to_csv(rows).encode())
        else:  # One from an earlier study would pass for part of this one.
            (folder / name).unlink(missing_ok=True)
