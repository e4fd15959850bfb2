"""`qner train`: a new version of a model, from labelled questions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from qner.cli.options import FILE, FOLDER, models_option, seed_option
from qner.cli.reading import encoding_option, format_option, read
from qner.cli.terminal import counted, note
from qner.entities import LABELS, Example
from qner.formats import read_names
from qner.lexicon import Lexicon
from qner.store import Store, check_name
from qner.training.cards import save
from qner.training.fitting import combine, fit, shipped_lexicon
from qner.training.golden import WRITTEN_GOLDEN, drop_golden
from qner.training.name_lists import load_lexicon
from qner.training.questions import written_questions
from qner.training.techniques import FEATURE_SETS, TECHNIQUES, Settings

# The options that mean something to each way of training. Any other is refused, not ignored.
_LEARNING = {"technique", "features", "lexicon"}
_USES = {
    **dict.fromkeys(TECHNIQUES, _LEARNING),
    "dictionary": {"technique", "names", "pattern"},
    "combination": {"technique", "part"},
    "adapted": {"base", "lexicon"},
}


@click.command("train")
@click.argument("data", nargs=-1, type=FILE)
@click.option("--name", required=True, help="The model to add a version to.")
@click.option("--technique", type=click.Choice([*TECHNIQUES, "combination"]), help="[default: crf]")
@click.option("--base", metavar="MODEL", help="Adapt this model, and do not start from nothing.")
@click.option("--features", type=click.Choice(FEATURE_SETS), help="[default: full]")
@click.option("--lexicon", type=FOLDER, help="A lexicon from `qner data lexicon`.")
@click.option("--names", type=FILE, multiple=True, help="For a dictionary: names and labels.")
@click.option(
    "--pattern",
    type=(click.Choice(LABELS), str),
    multiple=True,
    metavar="LABEL REGEX",
    help="For a dictionary: a regular expression.",
)
@click.option("--part", metavar="MODEL", multiple=True, help="For a combination: a model in it.")
@click.option("--golden", type=FILE, multiple=True, help="A set to score on, and not to train on.")
@format_option
@encoding_option
@seed_option
@models_option
def command(
    data: Sequence[Path],
    name: str,
    technique: str | None,
    base: str | None,
    features: str | None,
    lexicon: Path | None,
    names: Sequence[Path],
    pattern: Sequence[tuple[str, str]],
    part: Sequence[str],
    golden: Sequence[Path],
    format: str | None,
    encoding: str | None,
    seed: int,
    models: Path,
) -> None:
    """Train on the DATA files, or else on the questions that come with qner."""
    check_name(name)
    way = "adapted" if base else technique or "crf"
    _check_options(way, click.get_current_context().params)
    store = Store(models)
    tests = _read_sets(golden, format, encoding) or _read_sets([WRITTEN_GOLDEN], None, None)
    sets = _read_sets(data, format, encoding)
    if not (sets or names or pattern or part):
        sets = {"written questions": written_questions()}
    sets = _without_golden(sets, [example for found in tests.values() for example in found])
    examples = [example for found in sets.values() for example in found]

    sources = [store.find(model).load() for model in ([base] if base else part)]
    if part:
        tagger = combine(sources, examples)
    else:
        plain = features == "paper" or way in ("dictionary", "adapted")
        settings = Settings(
            features or "full",
            load_lexicon(lexicon) if lexicon else Lexicon.empty() if plain else shipped_lexicon(),
            seed,
            progress=True,
            names=[row for path in names for row in read_names(path, encoding=encoding)],
            patterns=[(expression, label) for label, expression in pattern],
        )
        tagger = fit(examples, technique or "crf", settings, base=sources[0] if base else None)

    notes = " ".join(f"Built on {source.name}@{source.version}." for source in sources)
    artifact = save(
        store, name, tagger, technique=way, seed=seed, data=sets, golden=tests, notes=notes
    )
    for key, scores in artifact.manifest["golden"].items():
        note(f"F1 on {key}: {100 * scores['f_measure']:.1f}")
    if store.live(name) != artifact.version:
        note(f"This version is not live yet. To release it: qner models promote {artifact}")
    click.echo(artifact)


def _check_options(way: str, given: dict[str, Any]) -> None:
    for option in sorted(set().union(*_USES.values()) - _USES[way]):
        if given[option]:
            chosen = "--base" if way == "adapted" else f"--technique {way}"
            raise click.UsageError(f"--{option} does not go with {chosen}. Leave one out.")
    if given["lexicon"] and given["features"] == "paper":
        raise click.UsageError("The paper's features use no --lexicon. Leave one out.")
    if way == "combination" and len(given["part"]) < 2:
        raise click.UsageError("A combination needs two models or more. Give --part for each.")
    if way == "adapted" and not given["data"]:
        raise click.UsageError("--base needs questions to adapt to. Give a DATA file.")


def _read_sets(
    paths: Sequence[Path], format: str | None, encoding: str | None
) -> dict[str, list[Example]]:
    """Sets go by their file's name alone, so that a card does not give folders away."""
    sets: dict[str, list[Example]] = {}
    for path in paths:
        key = click.format_filename(path, shorten=True)
        sets.setdefault(key, []).extend(read(path, format, encoding).examples)
    return sets


def _without_golden(
    sets: dict[str, list[Example]], golden: list[Example]
) -> dict[str, list[Example]]:
    kept = {key: drop_golden(examples, golden) for key, examples in sets.items()}
    for key, examples in sets.items():
        if dropped := len(examples) - len(kept[key]):
            note(f"{key}: dropped {counted(dropped, 'golden question')} from the training data.")
    return kept
