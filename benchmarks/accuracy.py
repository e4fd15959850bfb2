"""Score our models and the peers on the same sets: `python -m benchmarks.accuracy`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from benchmarks.peers import PEERS
from benchmarks.predictions import peer_entities
from benchmarks.tables import DOCS, OURS, markdown, publish, shown, write_option
from benchmarks.variants import invent_names, recase, title
from qner import load
from qner.cli.options import FOLDER, models_option
from qner.entities import LABELS, Entity, Example
from qner.formats import read_examples
from qner.lexicon import Lexicon
from qner.scoring import is_right, score, tally
from qner.tagger import Tagger
from qner.training.golden import CASES, WRITTEN_GOLDEN

COMPARED = ("spaCy sm", "spaCy lg", "spaCy trf", "BERT cased", "BERT uncased")
GOLDEN = ("trec10", "dev_lower", "dev_cased", "written")
_INVENTED = "dev_cased, unknown names"
_CASINGS = {"lowercased": str.lower, "UPPERCASED": str.upper, "Title-Cased": title}
_BINS = 10

Sets = dict[str, list[Example]]


class Answer(NamedTuple):
    example: Example
    found: Sequence[Entity]


def golden_sets(data: Path) -> Sets:
    paths = [*(data / "golden" / f"{name}.jsonl" for name in GOLDEN[:-1]), WRITTEN_GOLDEN]
    return {name: read_examples(path).examples for name, path in zip(GOLDEN, paths, strict=True)}


def question_sets(data: Path, lexicons: Sequence[Lexicon]) -> Sets:
    sets = golden_sets(data)
    return sets | {_INVENTED: [invent_names(example, lexicons) for example in sets["dev_cased"]]}


def free_text_sets(folder: Path) -> Sets:
    pud = read_examples(folder / "en_pud-ud-test.iob2").examples
    return {
        "PUD": pud,
        "PUD, lowercased": [recase(example, str.lower) for example in pud],
        "CoNLL testb": read_examples(folder / "conll2003.testb.txt").examples,
    }


def ask(system: Tagger | str, examples: Sequence[Example]) -> list[Answer]:
    """What one of our taggers, or the peer of that name, finds."""
    if isinstance(system, Tagger):
        return list(map(Answer, examples, system.tag_batch(e.text for e in examples)))
    return list(map(Answer, examples, peer_entities(PEERS[system], examples)))


def f1(answers: Iterable[Answer], labels: Sequence[str] = LABELS) -> str:
    """F1 in percent with its interval, counting only spans of `labels`."""
    examples, found = [], []
    for (text, spans), entities in answers:
        examples.append(Example(text, tuple(span for span in spans if span.label in labels)))
        found.append([entity for entity in entities if entity.label in labels])
    report = score(examples, found, max_errors=0)
    low, high = report["interval"]
    return f"{100 * report['f_measure']:.1f} ({100 * low:.1f}–{100 * high:.1f})"


def calibration_error(answers: Iterable[Answer]) -> float:
    """The gap between score and share right, over bins of equal width, weighted by their sizes."""
    verdicts = [(e.score, e.span in example.spans) for example, found in answers for e in found]
    scores, right = np.transpose(verdicts)
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(scores))


def compare(systems: Mapping[str, Tagger | str], groups: Mapping[str, Sets]) -> dict[str, str]:
    """A table for each group of sets, and one of all the sets by type."""
    sets = {name: examples for group in groups.values() for name, examples in group.items()}
    answers = cache(lambda system, name: ask(systems[system], sets[name]))
    tables = {
        heading: markdown(
            ["", *group], ([shown(s), *(f1(answers(s, name)) for name in group)] for s in systems)
        )
        for heading, group in groups.items()
    }
    by_type = (
        [name, label, *(f1(answers(system, name), [label]) for system in systems)]
        for name in sets
        for label in LABELS
    )
    return tables | {"types": markdown(["Set", "Type", *map(shown, systems)], by_type)}


def examine(tagger: Tagger, sets: Sets) -> dict[str, str]:
    """What we measure of our own models alone."""
    answers = {name: ask(tagger, sets[name]) for name in GOLDEN}
    recased = {
        f"dev_cased, {casing}": f1(ask(tagger, [recase(e, change) for e in sets["dev_cased"]]))
        for casing, change in _CASINGS.items()
    }
    cases = ask(tagger, read_examples(CASES).examples)
    right = is_right(tally(*zip(*cases, strict=True)))
    for example, found in compress(cases, ~right):
        click.echo(f"{tagger.name} misses the case {example}: it finds {found}", err=True)
    pooled = (answer for name in GOLDEN for answer in answers[name])
    return recased | {
        "ORG, both dev sets": f1(answers["dev_lower"] + answers["dev_cased"], ["ORG"]),
        "Expected calibration error": f"{calibration_error(pooled):.3f}",
        "Cases right": f"{right.sum()} of {len(right)}",
        "Version": tagger.version,
    }


@click.command()
@click.option("--data", type=FOLDER, required=True, help="What `qner data fetch` wrote.")
@click.option("--free-text", type=FOLDER, help="Holds en_pud-ud-test.iob2, conll2003.testb.txt.")
@click.option("--peers/--no-peers", default=True, help="Without, score only our models.")
@models_option
@write_option
def main(data: Path, free_text: Path | None, peers: bool, models: Path, write: bool) -> None:
    """Print the tables of docs/accuracy.md."""
    if write and not (peers and free_text):
        raise click.UsageError("--write needs whole tables. Give --free-text, and keep the peers.")
    ours = {name: load(name, models=models) for name in OURS}
    sets = question_sets(data, [tagger.weights.lexicon for tagger in ours.values()])
    groups = {"questions": sets} | ({"free-text": free_text_sets(free_text)} if free_text else {})
    tables = compare({**ours, **{name: name for name in COMPARED if peers}}, groups)
    findings = [examine(tagger, sets) for tagger in ours.values()]
    rows = ([measure, *(found[measure] for found in findings)] for measure in findings[0])
    tables["ours"] = markdown(["", *map(shown, ours)], rows)
    publish(tables, DOCS / "accuracy.md" if write else None)


if __name__ == "__main__":
    main()
