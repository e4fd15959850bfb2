"""`qner annotate simulate`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Table

from qner.cli.options import FILE, NEW_FILE
from qner.cli.reading import check_not_input, read
from qner.cli.recipes import gather, recipe_options
from qner.files import write_atomically
from qner.training.annotation.recipe import ORDERS
from qner.training.progress import progress_bar


@click.command("simulate")
@click.argument("labelled", type=FILE)
@click.option(
    "--slices",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    help="How many to label in each order.",
)
@click.option("--plot", "image", type=NEW_FILE, help="Draw both curves in this PNG file.")
@recipe_options
def command(labelled: Path, slices: int, image: Path | None, **options: Any) -> None:
    """Compare the orders, with LABELLED standing in for a person."""
    from qner.training.annotation.curve import plot
    from qner.training.annotation.simulation import needs, simulate

    if image:
        check_not_input(image, [labelled, options["golden"], *options["data"]])
    known = read(labelled, encoding=options["encoding"]).examples
    recipe, golden, starting, base = gather(**options)
    with progress_bar("Simulating", slices * len(ORDERS)) as step:
        curves = {
            order: simulate(
                replace(recipe, order=order),
                known,
                golden,
                slices=slices,
                starting=starting,
                base=base,
                after_slice=step,
            )
            for order in ORDERS
        }
    click.echo("The questions labelled (and corrected) by the first round that reached each F:")
    table = Table("F", *curves, box=box.SIMPLE_HEAD)
    for target, firsts in needs(list(curves.values())).items():
        cells = (f"{r.questions:,} ({r.corrected:,})" if r else "not reached" for r in firsts)
        table.add_row(str(target), *cells)
    Console().print(table)
    if image:
        write_atomically(image, plot({f"{order} order": curves[order] for order in ORDERS}))
