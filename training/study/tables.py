"""A study's results as the paper's tables. Every figure is a percentage."""

import csv
import io
from collections.abc import Mapping
from typing import Any, NamedTuple

from qner.entities import LABELS
from qner.training.study.design import COMPARED, Trial
from qner.training.study.running import Reports

MEASURES = ("recall", "precision", "f_measure")
BY_LABEL = tuple(f"{measure}_{label.lower()}" for measure in MEASURES[:2] for label in LABELS)

Row = dict[str, Any]


class Tables(NamedTuple):
    """`techniques` is Table 2. `grid` has a row for each mix, as in Tables 3 and 4."""

    techniques: list[Row]
    grid: list[Row]


def results_to_tables(results: Mapping[Trial, Reports], technique: str) -> Tables:
    most = max(trial.articles for trial in results)
    techniques = [
        {"technique": name, "tested_on": test, **_figures(report)}
        for name in COMPARED
        for test, report in reversed(results.get(Trial(name, most, 0), {}).items())
    ]
    grid = [
        {"articles": t.articles, "questions": t.questions, **_figures(results[t]["golden"])}
        for t in sorted(results, key=lambda trial: (trial.questions, -trial.articles))
        if t.technique == technique
    ]
    return Tables(techniques, grid)


def rows_to_csv(rows: list[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _figures(report: Mapping[str, Any]) -> Row:
    shares = {measure: report[measure] for measure in MEASURES}
    for column in BY_LABEL:
        measure, label = column.split("_")
        shares[column] = report["per_label"][label.upper()][measure]
    shares["f_low"], shares["f_high"] = report["interval"]
    percentages = {name: round(100 * share, 2) for name, share in shares.items()}
    return {**percentages, "suitable": report["suitable"]}
