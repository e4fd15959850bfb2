from pathlib import Path

import click

from qner.cli.options import FOLDER
from qner.training.downloads import TIMEOUT, Downloader, default_cache
from qner.training.fetching import choose_sets, fetch_set


@click.command("fetch")
@click.argument("sets", nargs=-1)
@click.option(
    "--out",
    type=FOLDER,
    default="data",
    show_default=True,
    help="Where to write train/ and golden/.",
)
@click.option(
    "--mirror",
    metavar="URL",
    envvar="QNER_MIRROR",
    show_envvar=True,
    help="Download URL/ID.gz, and ask nothing of the publishers. A served cache is a mirror.",
)
@click.option(
    "--cache",
    type=FOLDER,
    default=lambda: default_cache() / "upstream",
    show_default="~/.cache/qner/upstream",
    help="Where to keep the publishers' files.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 3600, min_open=True),
    default=TIMEOUT,
    show_default=True,
    help="Give up on a server that is silent for this many seconds.",
)
@click.option("--force", is_flag=True, help="Replace files that you have changed.")
def command(
    sets: tuple[str, ...], out: Path, mirror: str | None, cache: Path, timeout: float, force: bool
) -> None:
    """Rebuild the labelled questions from their publishers' files.

    SETS are names such as trec10 and li_roth, or all of train or golden. The default is every set.
    """
    downloader = Downloader(cache, mirror, timeout)
    for path in choose_sets(sets):
        click.echo(fetch_set(path, out, downloader, force=force))
