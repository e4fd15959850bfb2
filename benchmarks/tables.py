"""Markdown tables, printed, and written into the docs between their markers."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import click

from qner.files import write_atomically

DOCS = Path(__file__).parent.parent / "docs"
OURS = ("default", "fast")

write_option = click.option("--write", is_flag=True, help="Rewrite the tables in the docs.")


def markdown(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = heads, ["---"] * len(heads), *rows
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def figure(value: float | None) -> str:
    """Three significant digits, which is all that a timing has."""
    if value is None or math.isnan(value):
        return "–"
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if abs(rounded) >= 100 else f"{rounded:#.3g}"


def shown(system: str) -> str:
    return f"**qner `{system}`**" if system in OURS else system


def publish(tables: Mapping[str, str], page: Path | None) -> None:
    """Each table takes the place of what stands between `<!-- name -->` and `<!-- /name -->`."""
    for name, table in tables.items():
        click.echo(f"\n## {name}\n\n{table}")
    if page:
        text = page.read_text("utf-8")
        for name, table in tables.items():
            place = re.search(f"<!-- {name} -->(.*?)<!-- /{name} -->", text, re.DOTALL)
            if not place:
                raise click.ClickException(f"{page} has no <!-- {name} --> markers. Add them.")
            text = f"{text[: place.start(1)]}\n{table}\n{text[place.end(1) :]}"
        write_atomically(page, text.encode())
