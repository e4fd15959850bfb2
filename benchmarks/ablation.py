"""What each part of `default` adds, and what it costs: `python -m benchmarks.ablation`."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click

import qner
from benchmarks.tables import DOCS, figure, markdown, publish, write_option
from qner.cli.options import FOLDER, models_option
from qner.entities import Example
from qner.formats import read_examples
from qner.scoring import score
from qner.tagger import Tagger
from qner.training.fingerprints import is_held_back
from qner.training.fitting import combine
from qner.training.questions import written_questions


def variants(default: Tagger, fast: Tagger) -> Iterator[tuple[str, Tagger]]:
    student, transformer = map(Tagger, default.weights.parts)
    yield "`fast`, the CRF", fast
    yield "The BiLSTM", student
    yield "The BiLSTM and the CRF", combine([student, fast], [])
    yield "The transformer", transformer
    for sure in 0.6, 0.75, 0.85, 0.95:
        params = {**default.weights.params, "sure": sure}
        shipped = " (`default`)" * (params == default.weights.params)
        name = f"The BiLSTM, and the transformer below {sure}{shipped}"
        yield name, Tagger(replace(default.weights, params=params))


def row(tagger: Tagger, sets: Sequence[Sequence[Example]]) -> Iterator[str]:
    tagger.warm()
    for examples in sets:
        began = time.perf_counter()
        found = tagger.tag_batch(example.text for example in examples)
        rate = len(examples) / (time.perf_counter() - began)
        yield f"{100 * score(examples, found)['f_measure']:.1f}"
        yield figure(rate)


@click.command()
@click.option("--data", type=FOLDER, required=True, help="What `qner data fetch` wrote.")
@models_option
@write_option
def main(data: Path, models: Path, write: bool) -> None:
    """Print the table of docs/models.md, from the questions that training holds back."""
    real = [e for path in sorted(data.glob("train/*")) for e in read_examples(path).examples]
    sets = [[e for e in found if is_held_back(e.text)] for found in (real, written_questions())]
    taggers = variants(qner.load(models=models), qner.load("fast", models=models))
    heads = [f"F1, {len(sets[0]):,} public", "Questions/s", f"F1, {len(sets[1]):,} written"]
    table = markdown(["", *heads, "Questions/s"], ([name, *row(t, sets)] for name, t in taggers))
    publish({"ablation": table}, DOCS / "models.md" if write else None)


if __name__ == "__main__":
    main()
