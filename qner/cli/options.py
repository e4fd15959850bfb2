"""Options that several commands share."""

from pathlib import Path

import click

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

models_option = click.option(
    "--models",
    type=FOLDER,
    default="models",
    envvar="QNER_MODELS",
    show_default=True,
    show_envvar=True,
    help="A folder of your own models, laid over the shipped ones.",
)
model_option = click.option(
    "--model",
    default="default",
    envvar="QNER_MODEL",
    show_default=True,
    show_envvar=True,
    help="A model's name, or name@version.",
)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    help="The same seed and data give the same result.",
)
