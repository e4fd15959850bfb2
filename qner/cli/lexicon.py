from pathlib import Path

import click

from qner.cli.options import FILE, FOLDER, models_option
from qner.lexicon import Lexicon
from qner.store import Store
from qner.training.lexicon import add_names
from qner.training.name_lists import read_name_list, save_lexicon


@click.command("lexicon")
@click.argument("names", nargs=-1, required=True, type=FILE)
@click.option("--out", type=FOLDER, required=True, help="The folder to write the lexicon in.")
@click.option(
    "--base",
    metavar="MODEL",
    default="default",
    show_default=True,
    help="The model whose lexicon to add to.",
)
@click.option("--no-base", is_flag=True, help="Know these names, and nothing else.")
@click.option("--encoding", help="The encoding of the lists, if not UTF-8.")
@models_option
def command(
    names: tuple[Path, ...], out: Path, base: str, no_base: bool, encoding: str | None, models: Path
) -> None:
    """Compile your own name lists into a lexicon, for `qner train --lexicon`.

    Each row of NAMES is a name of up to eight words, and PER, LOC, ORG, work, event or topic.
    """
    known = Lexicon.empty() if no_base else Store(models).find(base).load().weights.lexicon
    listed = (name for path in names for name in read_name_list(path, encoding=encoding))
    lexicon = add_names(known, listed)
    save_lexicon(lexicon, out)
    total, before = (len(each.names.entries) - 1 for each in (lexicon, known))
    click.echo(f"{out}: {total:,} spellings of names, {total - before:,} of them new.")
