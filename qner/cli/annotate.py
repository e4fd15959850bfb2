"""`qner annotate`. Its commands import what trains or plots only if they do either."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from qner.cli import simulate
from qner.cli.options import FILE, FOLDER, NEW_FILE, models_option
from qner.cli.reading import encoding_option, format_option, read
from qner.cli.recipes import gather, recipe_options
from qner.cli.terminal import counted, note, plain
from qner.entities import Example
from qner.errors import QnerError
from qner.files import write_atomically
from qner.formats import FORMATS, read_questions, write_examples
from qner.scoring import SUITABLE
from qner.store import Store, check_name
from qner.training.annotation.corrections import import_corrections
from qner.training.annotation.project import Project
from qner.training.annotation.recipe import ORDERS, Recipe

_SUFFIXES = {".jsonl": "jsonl", ".json": "jsonl", ".conll": "conll"}

project_argument = click.argument("project", type=FOLDER, callback=lambda *args: Project(args[-1]))
output_option = click.option(
    "--format",
    type=click.Choice(FORMATS),
    help="By default a .jsonl or .conll file gets that format, and any other gets xml.",
)


@click.group("annotate", commands=[simulate.command])
def command() -> None:
    """Label your own questions, a slice at a time.

    Begin with `start`. Then correct each slice with `serve`, or with `export`, `import` and `next`.
    Keep the result with `save` and `labels`.
    """


@command.command()
@click.argument("folder", metavar="PROJECT", type=FOLDER)
@click.argument("questions", type=FILE)
@click.option("--order", type=click.Choice(ORDERS), default=Recipe.order, show_default=True)
@recipe_options
def start(folder: Path, questions: Path, **options: Any) -> None:
    """Make a project from a file of QUESTIONS, one a line."""
    from qner.training.annotation import cycle

    texts = read_questions(questions, encoding=options["encoding"])
    recipe, golden, starting, base = gather(**options)
    left_out = cycle.start(folder, recipe, texts, golden, starting=starting, base=base)
    for reason, count in (+left_out).items():
        note(f"{reason}: {count:,}.")
    _report(Project(folder))


@command.command()
@project_argument
@click.option("--port", type=click.IntRange(0, 65535), default=8001, show_default=True)
def serve(project: Project, port: int) -> None:
    """Correct slices in a web page, on this machine only."""
    from qner.training.annotation.page import create_server

    server = create_server(project, port)
    click.echo(f"Open http://{server.host}:{server.port}/ in a browser. Ctrl-C loses nothing.")
    server.serve_forever()


@command.command()
@project_argument
@click.argument("file", type=NEW_FILE)
@output_option
def export(project: Project, file: Path, format: str | None) -> None:
    """Write the slice to a new FILE, to correct in an editor."""
    if not (questions := project.questions("open")):
        raise QnerError("No question is waiting to be checked. Run `qner annotate next` first.")
    _write([question.example for question in questions], file, format)


@command.command("import")
@project_argument
@click.argument("file", type=FILE)
@click.option("--replace", is_flag=True, help="Let the file overrule earlier corrections.")
@format_option
@encoding_option
def import_(
    project: Project, file: Path, replace: bool, format: str | None, encoding: str | None
) -> None:
    """Accept every question in FILE, as it is labelled there."""
    examples = read(file, format, encoding).examples
    saved, changed = import_corrections(project, examples, replace=replace)
    click.echo(f"Saved {counted(saved, 'question')}, {changed:,} with new labels.")
    click.echo(_counts(project))


@command.command("next")
@project_argument
@click.option("--skip-rest", is_flag=True, help="Give up on the slice's unchecked questions.")
def next_(project: Project, skip_rest: bool) -> None:
    """Retrain, score on the golden set, and tag the next slice."""
    from qner.training.annotation.cycle import advance

    if skip_rest:
        project.correct({q.id: q.spans for q in project.questions("open")}, "skipped")
    advance(project)
    _report(project)


@command.command()
@project_argument
def status(project: Project) -> None:
    """Show the scores so far, and plot the learning curve."""
    _report(project)


@command.command()
@project_argument
@click.option("--name", required=True, help="The model's name in the store.")
@models_option
def save(project: Project, name: str, models: Path) -> None:
    """Train on all that is accepted, and store it as a model version."""
    from qner.training.annotation.cycle import save_model

    check_name(name)
    artifact = save_model(project, store := Store(models), name)
    [scores] = artifact.manifest["golden"].values()
    click.echo(f"Stored {artifact}, with F {100 * scores['f_measure']:.1f} on the golden set.")
    if store.live(name) != artifact.version:
        click.echo("It is not live yet. Make it so with `qner models promote`.")


@command.command()
@project_argument
@click.argument("file", type=NEW_FILE)
@output_option
def labels(project: Project, file: Path, format: str | None) -> None:
    """Write all that is accepted to a new FILE, for `qner train`."""
    if not (examples := project.labels()):
        raise QnerError("No question has been accepted yet. Correct a slice first.")
    _write(examples, file, format)


def _write(examples: Sequence[Example], file: Path, format: str | None) -> None:
    if file.exists():
        raise QnerError(f"{file} already exists, and may hold corrections. Give a new name.")
    lines = write_examples(examples, format or _SUFFIXES.get(file.suffix.lower(), "xml"))
    write_atomically(file, "".join(lines).encode())
    click.echo(plain(f"Wrote {counted(len(examples), 'question')} to {file}."))


def _counts(project: Project) -> str:
    template = "{done:,} accepted, {skipped:,} skipped, {open:,} to check, {queued:,} queued."
    return template.format_map(project.counts())


def _report(project: Project) -> None:
    from qner.training.annotation.curve import plot

    click.echo(f"{plain(project.recipe)}.\n{_counts(project)}")
    if rounds := project.rounds():
        click.echo("\nQuestions  Corrected  Precision  Recall      F  95% interval")
        for questions, corrected, *measures in rounds:
            precision, recall, f, low, high = (100 * measure for measure in measures)
            click.echo(
                f"{questions:9,}  {corrected:9,}  {precision:9.1f}  {recall:6.1f}  {f:5.1f}  "
                f"{low:4.1f} to {high:4.1f}{'  suitable' * (f > 100 * SUITABLE)}"
            )
        write_atomically(image := project.folder / "curve.png", plot({"F": rounds}))
        click.echo(f"\nThe learning curve is in {plain(image)}.")
