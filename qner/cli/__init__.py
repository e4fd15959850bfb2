"""The `qner` command. Each subcommand is a module here, imported only when it is chosen."""

import os
from importlib import import_module
from typing import Any

import click

from qner.errors import QnerError

COMMANDS = {
    "serve": "Run the REST service.",
    "tag": "Tag a question, or a file of them.",
    "evaluate": "Score a model on golden sets.",
    "train": "Train a new version of a model.",
    "models": "List, inspect, promote and roll back models.",
    "compare": "Show what one model fixes and breaks against another.",
    "annotate": "Label your own questions, a slice at a time.",
    "study": "Measure how much labelling is enough.",
    "data": "Fetch, check and convert labelled data.",
    "teach": "Rebuild the shipped models.",
}


class Failure(click.ClickException):
    """Status 1 is kept for a verdict, such as "this model is worse"."""

    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        # Our matrices are small. More threads would only slow them down, and slow the start.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (QnerError, OSError) as error:
            raise Failure(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="qner")
def main() -> None:
    """Find people, places and organisations in questions."""
