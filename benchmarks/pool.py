"""The unlabelled questions that the timed benchmarks send."""

import gzip
import io
from collections.abc import Sequence
from pathlib import Path
from random import Random

import click

from qner.cli.options import FOLDER
from qner.formats import read_questions

pool_option = click.option(
    "--pool",
    type=FOLDER,
    required=True,
    help="A folder of .txt or .txt.gz files, with a question on each line.",
)


def read_pool(folder: Path) -> list[str]:
    """The distinct questions, in a seeded order."""
    questions: dict[str, None] = {}
    for path in sorted([*folder.glob("*.txt"), *folder.glob("*.txt.gz")]):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        questions |= dict.fromkeys(read_questions(io.BytesIO(content)))
    if len(questions) < 20_000:
        raise click.UsageError(f"{folder} has {len(questions):,} questions. Give 20,000 or more.")
    return Random(0).sample([*questions], len(questions))


def chunks(questions: Sequence[str], size: int) -> list[Sequence[str]]:
    """Whole chunks only, so that every batch is as large as it is said to be."""
    return [questions[i : i + size] for i in range(0, len(questions) - size + 1, size)]
