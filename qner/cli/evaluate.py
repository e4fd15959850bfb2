from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import orjson

from qner.cli.options import FILE, NEW_FILE, model_option, models_option
from qner.cli.reading import (
    check_not_input,
    encoding_option,
    finite,
    format_option,
    read,
)
from qner.cli.terminal import counted, emit, plain
from qner.evaluation import evaluate
from qner.files import write_atomically
from qner.report import render_report
from qner.scoring import SUITABLE
from qner.store import Store

_SHOWN_ERRORS = 10
_REPORTED_ERRORS = 100


@click.command("evaluate")
@click.argument("golden", nargs=-1, required=True, type=FILE)
@model_option
@models_option
@click.option("--json", "as_json", is_flag=True, help="Print /evaluate's object, a line a file.")
@click.option("--html", type=NEW_FILE, help="Also write a report, as one self-contained page.")
@click.option(
    "--alpha",
    type=click.FloatRange(min=0),
    callback=finite,
    default=1.0,
    show_default=True,
    help="The weight of recall in F = (1 + alpha)PR / (alpha P + R).",
)
@click.option(
    "--max-errors",
    type=click.IntRange(0, 10**9),
    help=f"The most errors to list for a file.  [default: {_SHOWN_ERRORS} in the table, "
    f"{_REPORTED_ERRORS} in JSON and HTML]",
)
@format_option
@encoding_option
def command(
    golden: tuple[Path, ...],
    model: str,
    models: Path,
    as_json: bool,
    html: Path | None,
    alpha: float,
    max_errors: int | None,
    format: str | None,
    encoding: str | None,
) -> None:
    """Score a model on golden sets, in any format that qner reads."""
    if html:
        check_not_input(html, golden)
    readings = [read(path, format, encoding) for path in golden]
    tagger = Store(models).find(model).load()
    kept, shown = (_REPORTED_ERRORS, _SHOWN_ERRORS) if max_errors is None else (max_errors,) * 2
    reports = [
        (plain(path), evaluate(tagger, reading, alpha=alpha, max_errors=kept))
        for path, reading in zip(golden, readings, strict=True)
    ]
    if as_json:
        emit("".join(orjson.dumps(report).decode() + "\n" for _, report in reports))
    else:
        emit("\n".join("".join(_table(name, report, shown)) for name, report in reports))
    if html:
        write_atomically(html, render_report(dict(reports)).encode())


def _table(name: str, report: dict[str, Any], shown: int) -> Iterator[str]:
    model = plain("{name}@{version}".format_map(report["model"]))
    yield f"{name}: {counted(report['examples'], 'example')}, model {model}\n\n"
    heads = ["precision", "recall", "F", *report["counts"]]
    yield "   " + "".join(f"{head:>11}" for head in heads) + "\n"
    for label, row in [*report["per_label"].items(), ("all", report)]:
        counts = row["counts"].values()
        shares = [f"{row[key]:.2%}" for key in ("precision", "recall", "f_measure")]
        cells = [*(shares if any(counts) else "---"), *(f"{count:,}" for count in counts)]
        yield label + "".join(f"{cell:>11}" for cell in cells) + "\n"
    low, high = report["interval"]
    verdict = "Suitable: F is over" if report["suitable"] else "Not suitable: F is not over"
    yield f"\n{verdict} {SUITABLE:.0%}. Its 95% interval is {low:.2%} to {high:.2%}.\n"
    if errors := report["errors"][:shown]:
        wrong = counted(report["wrong_examples"], "example")
        yield f"\nShowing {len(errors):,} of {wrong} with errors:\n"
    for error in errors:
        yield f"\n  {plain(error['text'])}\n"
        for side in ("expected", "found"):
            spans = ", ".join(f"{span['label']} [{span['text']}]" for span in error[side])
            yield f"    {side:<9}{plain(spans) or 'nothing'}\n"
