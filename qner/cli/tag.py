import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import click
import orjson

from qner.cli.options import FILE, model_option, models_option
from qner.cli.reading import encoding_option, finite
from qner.cli.terminal import counted, emit, note
from qner.entities import LABELS, Entity, Example
from qner.formats import FORMATS, read_names, write_example
from qner.formats.examples import guess_format
from qner.formats.rows import our_label
from qner.formats.text import blocks, lines, naming
from qner.names import Names
from qner.offsets import UNITS
from qner.replies import Options, entities_to_reply
from qner.store import Store


def _labels(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> set[str]:
    labels = set()
    for spelling in ",".join(given or LABELS).split(","):
        if not (label := our_label(spelling)):
            raise click.BadParameter(f"{spelling!r} is not a label. Use PER, LOC or ORG.")
        labels.add(label)
    return labels


@click.command("tag")
@click.argument("text", required=False)
@click.option(
    "--input",
    "file",
    type=click.File("rb"),
    help="A file of questions, one a line, or - for standard input. Blank lines are skipped.",
)
@model_option
@models_option
@click.option(
    "--format",
    type=click.Choice(FORMATS),
    default="jsonl",
    show_default=True,
    help="The service's replies, inline tags, or CoNLL columns.",
)
@click.option("--names", type=FILE, help="A file of names and labels, which win over the model.")
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    callback=finite,
    default=0.0,
    help="Keep only entities with at least this score.",
)
@click.option(
    "--labels", multiple=True, callback=_labels, metavar="PER,LOC", help="Keep only these labels."
)
@click.option(
    "--offsets",
    type=click.Choice(UNITS),
    default="codepoint",
    show_default=True,
    help="What start and end count.",
)
@encoding_option
def command(
    text: str | None,
    file: IO[bytes] | None,
    model: str,
    models: Path,
    format: str,
    names: Path | None,
    min_score: float,
    labels: set[str],
    offsets: str,
    encoding: str | None,
) -> None:
    """Tag a question, a file of them, or standard input."""
    if text is not None:
        _check_text(text, file)
    own = (Names(read_names(names, encoding=encoding)),) if names else ()
    options = Options(own, min_score, labels, offsets)
    tagger = Store(models).find(model).load()
    stamp = {"name": tagger.name, "version": tagger.version}

    def row(question: str, found: list[Entity]) -> str:
        entities = options.select(question, found)
        if format != "jsonl":
            return write_example(Example(question, tuple(e.span for e in entities)), format)
        reply = entities_to_reply(question, entities, offsets)
        reply["model"] = stamp
        return orjson.dumps(reply, option=orjson.OPT_APPEND_NEWLINE).decode()

    for questions in [[text]] if text else _batches(file or sys.stdin.buffer, encoding):
        rows: list[str] = []
        try:
            rows.extend(map(row, questions, tagger.tag_batch(questions)))
        finally:
            emit("".join(rows))  # The rows before one that is refused still stand.


def _check_text(text: str, file: IO[bytes] | None) -> None:
    if file:
        raise click.UsageError("Give TEXT or --input, not both.")
    if not text.strip():
        raise click.UsageError("TEXT is blank. Give a question.")
    try:
        text.encode()
    except UnicodeError:
        raise click.UsageError("TEXT is not UTF-8. Use --input with --encoding.") from None


def _batches(file: IO[bytes], encoding: str | None) -> Iterator[list[str]]:
    """As many questions as have arrived: large batches from a file, and no wait on a pipe."""
    source, total, taken = str(getattr(file, "name", "<stdin>")), 0, 0
    if file.isatty():
        note("Type a question a line. Ctrl-D ends.")
    with naming(source):
        for first, block in blocks(file, encoding):
            total += block.count("\n") + (block[-1:] not in ("", "\n"))
            if questions := [line for _, line in lines(block, first)]:
                if not taken and guess_format(block):
                    note(f"{source} looks labelled, but each line is tagged whole, as a question.")
                taken += len(questions)
                yield questions
    if total > taken:
        note(f"{source}: skipped {counted(total - taken, 'blank line')}.")
