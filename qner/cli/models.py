"""`qner models`: list, inspect, verify and release versions."""

from collections.abc import Sequence
from pathlib import Path

import click
import orjson

from qner.artifacts import Artifact
from qner.cli.compare import compare_taggers, summary
from qner.cli.options import FILE, models_option
from qner.cli.reading import encoding_option, format_option, read
from qner.cli.terminal import emit, note
from qner.errors import ArtifactError, QnerError
from qner.store import Store


@click.group("models")
def command() -> None:
    """List, inspect, promote and roll back models."""


@command.command("list")
@models_option
def list_(models: Path) -> None:
    """List every version. A star marks the live ones."""
    store = Store(models)
    rows = [
        ("*" if artifact.version == store.live(name) else " ", str(artifact), _headline(artifact))
        for name in store.names()
        for artifact in store.versions(name).values()
    ]
    width = max((len(reference) for _, reference, _ in rows), default=0)
    emit("".join(f"{star} {reference:{width}}  {rest}\n" for star, reference, rest in rows))


@command.command()
@click.argument("model")
@click.option("--json", "as_json", is_flag=True, help="Print the manifest and not the card.")
@models_option
def show(model: str, as_json: bool, models: Path) -> None:
    """Print MODEL's card."""
    artifact = Store(models).find(model)
    if as_json:
        emit(orjson.dumps(artifact.manifest, option=orjson.OPT_INDENT_2).decode() + "\n")
    else:
        emit(f"{artifact}\n\n{artifact.card}")


@command.command()
@click.argument("references", nargs=-1, metavar="[MODEL]...")
@models_option
def verify(references: Sequence[str], models: Path) -> None:
    """Check that each MODEL, or else every version, is whole and runs. Exit with 1 if not."""
    store = Store(models)
    every = [f"{name}@{version}" for name in store.names() for version in store.versions(name)]
    damaged = False
    for reference in references or [*every, *_dangling(store)]:
        try:
            artifact = store.find(reference)
            artifact.load().warm()
            emit(f"Model {artifact} is sound.\n")
        except ArtifactError as error:
            emit(f"{error}\n")
            damaged = True
    raise SystemExit(int(damaged))


@command.command()
@click.argument("model")
@click.argument("version", required=False)
@click.option(
    "--golden",
    type=FILE,
    multiple=True,
    help="A golden set for the gate. By default, the one that comes with qner.",
)
@click.option("--force", is_flag=True, help="Skip the gate. A damaged model is still refused.")
@format_option
@encoding_option
@models_option
def promote(
    model: str,
    version: str | None,
    golden: Sequence[Path],
    force: bool,
    format: str | None,
    encoding: str | None,
    models: Path,
) -> None:
    """Make a VERSION of MODEL live, or else its newest. NAME@VERSION works too.

    Exit with 1, and change nothing, if it is unsuitable or significantly worse than the live one.
    """
    from qner.training.golden import WRITTEN_GOLDEN

    store = Store(models)
    name, _, pinned = model.partition("@")
    if version and pinned:
        raise QnerError(f"Two versions are given, {pinned!r} and {version!r}. Give one.")
    newest = max(store.versions(name), default="")
    candidate = store.resolve(f"{name}@{version or pinned or newest}")
    tagger = candidate.load()
    tagger.warm()
    if candidate.version == store.live(name):
        note(f"{candidate} is live already.")
        return
    if not force:
        paths = golden or [WRITTEN_GOLDEN]
        examples = [example for path in paths for example in read(path, format, encoding).examples]
        result = compare_taggers(store.resolve(name).load(), tagger, examples)
        emit(summary(result, show=5))
        if not result["passes"]:
            note(f"{candidate} was not promoted. Give your own --golden set, or use --force.")
            raise SystemExit(1)
    store.promote(name, candidate.version)
    note(f"{candidate} is live.")


@command.command()
@click.argument("name")
@models_option
def rollback(name: str, models: Path) -> None:
    """Make NAME's previous live version live again."""
    store = Store(models)
    store.previous(name).load()
    store.rollback(name)
    note(f"{store.resolve(name)} is live.")


def _headline(artifact: Artifact) -> str:
    try:
        manifest = artifact.manifest
    except ArtifactError:
        return "damaged"
    scores = (f"{key} {100 * row['f_measure']:.1f}" for key, row in manifest["golden"].items())
    return f"{manifest['technique']:12}{', '.join(scores)}".rstrip()


def _dangling(store: Store) -> list[str]:
    """Names whose live version is gone."""
    return [name for name in store.names() if store.live(name) not in store.versions(name)]
