"""What `qner annotate start` and `qner annotate simulate` are both told."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from qner.cli.options import FILE, models_option, seed_option
from qner.cli.reading import encoding_option, read
from qner.entities import Example
from qner.store import Store
from qner.tagger import Tagger
from qner.training.annotation.recipe import Recipe
from qner.training.techniques import FEATURE_SETS, TECHNIQUES

_OPTIONS = [
    click.option("--golden", type=FILE, required=True, help="Labelled questions to score on."),
    click.option("--base", metavar="MODEL", help="The model to adapt.  [default: default]"),
    click.option("--technique", type=click.Choice(TECHNIQUES), help="Train from scratch instead."),
    click.option(
        "--features", type=click.Choice(FEATURE_SETS), help="With --technique.  [default: full]"
    ),
    click.option(
        "--data", type=FILE, multiple=True, help="Labelled data to start from, such as free text."
    ),
    click.option(
        "--slice",
        type=click.IntRange(1),
        default=Recipe.slice,
        show_default=True,
        help="The questions to correct between retrainings.",
    ),
    seed_option,
    encoding_option,
    models_option,
]


class Ingredients(NamedTuple):
    recipe: Recipe
    golden: list[Example]
    starting: list[Example]
    base: Tagger | None


def recipe_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def gather(
    *,
    golden: Path,
    base: str | None,
    technique: str | None,
    features: str | None,
    data: Sequence[Path],
    encoding: str | None,
    models: Path,
    **choices: Any,
) -> Ingredients:
    if base and technique:
        raise click.UsageError("--base adapts a model, and --technique starts afresh. Give one.")
    if features and not technique:
        raise click.UsageError("--features is for training from scratch. Give --technique too.")
    tagger = None
    if technique:
        recipe = Recipe(technique=technique, features=features or Recipe.features, **choices)
    else:
        artifact = Store(models).find(base or "default")
        recipe, tagger = Recipe(str(artifact), **choices), artifact.load()
    starting = [example for path in data for example in read(path, encoding=encoding).examples]
    return Ingredients(recipe, read(golden, encoding=encoding).examples, starting, tagger)
