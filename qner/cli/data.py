from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import orjson

from qner.cli import fetch, lexicon
from qner.cli.options import FILE, NEW_FILE
from qner.cli.reading import check_not_input, encoding_option, format_option, read
from qner.cli.terminal import counted, emit, note, plain
from qner.files import write_atomically
from qner.formats import FORMATS, Reading, write_examples
from qner.training import checks

_SUFFIXES = {"jsonl": "jsonl", "json": "jsonl", "xml": "xml", "conll": "conll", "iob2": "conll"}
_TITLES = {
    "conflicts": "Questions repeated with other labels",
    "golden_overlap": "Questions that are in a golden set",
    "duplicates": "Duplicates",
    "split_tokens": "Questions with a span that splits a token",
    "ambiguous_names": "Names with more than one label",
}


@click.group("data", commands={"fetch": fetch.command, "lexicon": lexicon.command})
def command() -> None:
    """Fetch, check and convert labelled data."""


@command.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option(
    "--to",
    type=click.Choice(FORMATS),
    help="The format to write.  [default: as the output's name says, or jsonl]",
)
@click.option("--out", "-o", type=NEW_FILE, help="The file to write.  [default: standard output]")
@format_option
@encoding_option
def convert(
    files: tuple[Path, ...],
    to: str | None,
    out: Path | None,
    format: str | None,
    encoding: str | None,
) -> None:
    """Join labelled files into one, in any format. Only texts and spans are kept."""
    if out:
        check_not_input(out, files)
    to = to or (_named_format(out) if out else "jsonl")
    readings = [read(path, format, encoding) for path in files]
    content = "".join(row for reading in readings for row in _rows(reading, to))
    if out:
        write_atomically(out, content.encode())
        note(f"Wrote {counted(sum(len(r.examples) for r in readings), 'example')} to {out}.")
    else:
        emit(content)


def _named_format(out: Path) -> str:
    for suffix in reversed(out.name.lower().split(".")[1:]):
        if suffix in _SUFFIXES:
            return _SUFFIXES[suffix]
    raise click.UsageError(f"The name {plain(out.name)} says no format. Choose one with --to.")


def _rows(reading: Reading, format: str) -> Iterator[str]:
    documents = set(reading.documents if format == "conll" else ())
    for i, row in enumerate(write_examples(reading.examples, format)):
        yield f"-DOCSTART-\tO\n\n{row}" if i in documents else row


@command.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option(
    "--golden", multiple=True, type=FILE, help="A golden set of yours. It may be repeated."
)
@click.option("--json", "as_json", is_flag=True, help="Print every finding, as one object.")
@click.option(
    "--show",
    type=click.IntRange(0, 10**9),
    default=5,
    show_default=True,
    help="The most findings of each kind to list.",
)
@format_option
@encoding_option
def check(
    files: tuple[Path, ...],
    golden: tuple[Path, ...],
    as_json: bool,
    show: int,
    format: str | None,
    encoding: str | None,
) -> None:
    """Count labelled data, and find its faults.

    The status is 1 if a question is repeated with other labels, or is in a golden set.
    """
    data, held = ({plain(p): read(p, format, encoding) for p in ps} for ps in (files, golden))
    counts = {name: checks.count(reading) for name, reading in data.items()}
    findings = checks.check(data, held)
    if as_json:
        found = {kind: [f._asdict() for f in fs] for kind, fs in findings._asdict().items()}
        emit(orjson.dumps({"files": counts, **found}).decode() + "\n")
    else:
        emit("".join(f"{plain(line)}\n" for line in _summary(counts, findings, show)))
    if not findings.is_sound:
        raise SystemExit(1)


def _summary(counts: dict[str, Any], findings: checks.Findings, show: int) -> Iterator[str]:
    for name, count in counts.items():
        entities = ", ".join(f"{label} {n:,}" for label, n in count["entities"].items())
        yield (
            f"{name} ({count['format']}): {counted(count['examples'], 'example')}, "
            f"{count['without_entities']:,} without entities; {entities}"
        )
    for kind, found in findings._asdict().items():
        yield ""
        yield f"{_TITLES[kind]}: {len(found):,}"
        for where, text, detail in found[:show]:
            yield f"  {where}: {text}"
            yield f"    {detail}"
