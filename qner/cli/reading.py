"""How commands take their input, and keep it safe from their output."""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click

from qner.cli.terminal import counted, note
from qner.errors import QnerError
from qner.formats import FORMATS, Reading, read_examples

format_option = click.option(
    "--format",
    type=click.Choice(FORMATS),
    help="The format of the labelled files, where their content leaves a doubt.",
)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="The encoding of the input, if it is not UTF-8."
)


def finite(context: click.Context, option: click.Parameter, value: float) -> float:
    """A callback for numbers, since click's ranges let "nan" through."""
    if not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a finite number.")
    return value


def read(path: Path, format: str | None = None, encoding: str | None = None) -> Reading:
    """Read a labelled file, and say on standard error what was left out of it."""
    reading = read_examples(path, format=format, encoding=encoding)
    if reading.dropped:
        spans = _itemised(reading.dropped, "span")
        note(f"{path}: dropped {spans}. Only PER, LOC and ORG are kept.")
    if reading.skipped:
        note(f"{path}: skipped {_itemised(reading.skipped, 'row')}.")
    return reading


def check_not_input(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(map(output.samefile, inputs)):
        raise QnerError(f"{output} is also an input, and would be lost. Write to another file.")


def _itemised(counts: Counter[str], noun: str) -> str:
    kinds = [f"{kind} {count:,}" for kind, count in counts.most_common(20)]
    return f"{counted(counts.total(), noun)} ({', '.join(kinds)}{', ...' * (len(counts) > 20)})"
