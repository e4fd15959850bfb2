"""qner serve"""

from collections.abc import Callable
from typing import Any

import click

from qner.cli.options import FILE, model_option, models_option
from qner.service import Settings, create_app, server

COUNT = click.IntRange(min=1)
SECONDS = click.FloatRange(0, 86_400, min_open=True)


def setting(name: str, type: Any, help: str) -> Callable:
    flag = name.replace("_", "-")
    return click.option(
        f"--{flag}/--no-{flag}" if type is bool else f"--{flag}",
        type=type,
        default=getattr(Settings(), name),
        envvar=f"QNER_{name.upper()}",
        show_default=True,
        show_envvar=True,
        help=help,
    )


@click.command()
@setting("host", str, "The address to listen on. 0.0.0.0 opens the service to the network.")
@setting("port", click.IntRange(0, 65535), "The port to listen on.")
@setting("workers", click.IntRange(1, 256), "Processes that answer requests. Use one a core.")
@models_option
@model_option
@setting("names", FILE, "A file of names that win over the model. It is reloaded on change.")
@setting("max_models", click.IntRange(2, 64), "Models that a worker keeps in memory.")
@setting("reload_seconds", SECONDS, "How often to look for a promotion or a changed names file.")
@setting("token", str, "Ask for this bearer token. Prefer the variable: ps shows flags.")
@setting("access_log", bool, "Log a line for each request.")
@setting("max_characters", COUNT, "The longest question.")
@setting("max_items", COUNT, "The most texts in a batch, and names in a request.")
@setting("max_body_bytes", COUNT, "The largest body for /tag and /tag/batch.")
@setting("max_examples", COUNT, "The most examples in a golden set.")
@setting("max_golden_bytes", COUNT, "The largest body for /evaluate.")
@setting("max_evaluations", COUNT, "Evaluations that a worker runs or queues at once.")
@setting("timeout", SECONDS, "Seconds that a client has to send a body, or to take a reply.")
@setting("keep_alive", SECONDS, "Seconds that a connection has to send its next request's head.")
def command(**chosen: Any) -> None:
    """Run the REST service."""
    if chosen["token"] is not None:
        # A secret made with `echo` ends in a newline, which no header can carry.
        chosen["token"] = chosen["token"].strip()
        if not chosen["token"]:
            raise click.BadParameter(
                "It is blank. Give one, or leave it out.", param_hint="--token"
            )
    settings = Settings(**chosen)
    server.run(lambda: create_app(settings), settings)
