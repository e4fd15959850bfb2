"""`qner compare`: what one model fixes and breaks against another."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import orjson

from qner.cli.options import FILE, models_option
from qner.cli.reading import encoding_option, format_option, read
from qner.cli.terminal import counted, emit, plain
from qner.comparison import compare
from qner.entities import Example
from qner.store import Store
from qner.tagger import Tagger


@click.command("compare")
@click.argument("a")
@click.argument("b")
@click.argument("golden", nargs=-1, required=True, type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every change.")
@click.option(
    "--show",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    help="How many fixed questions, and how many broken ones, to list.",
)
@format_option
@encoding_option
@models_option
def command(
    a: str,
    b: str,
    golden: Sequence[Path],
    as_json: bool,
    show: int,
    format: str | None,
    encoding: str | None,
    models: Path,
) -> None:
    """Compare model B with model A on the GOLDEN sets, taken together.

    The exit status is 1 if B is unsuitable or significantly worse.
    """
    store = Store(models)
    examples = [example for path in golden for example in read(path, format, encoding).examples]
    result = compare_taggers(store.find(a).load(), store.find(b).load(), examples)
    emit(orjson.dumps(result).decode() + "\n" if as_json else summary(result, show))
    raise SystemExit(0 if result["passes"] else 1)


def compare_taggers(a: Tagger, b: Tagger, examples: Sequence[Example]) -> dict[str, Any]:
    texts = [example.text for example in examples]
    return {
        "a": {"name": a.name, "version": a.version},
        "b": {"name": b.name, "version": b.version},
        **compare(examples, a.tag_batch(texts), b.tag_batch(texts)),
    }


def summary(result: dict[str, Any], show: int) -> str:
    lines = []
    for change, wrong in ("fixed", "A"), ("broken", "B"):
        lines.append(f"{change.capitalize()} by B: {counted(len(result[change]), 'question')}")
        for error in result[change][:show]:
            right, found = _spans(error["expected"]), _spans(error["found"])
            lines += f"  {error['text']}", f"    right: {right}    {wrong} found: {found}"
    for side in "ab":
        model, f1 = result[side], result["f_measure"][side]
        lines.append(f"{side.upper()}: F1 {100 * f1:.2f}  {model['name']}@{model['version']}")
    low, high = (100 * bound for bound in result["interval"])
    lines.append(
        f"B - A: {100 * result['difference']:+.2f} (95% interval {low:+.2f} to {high:+.2f}), "
        f"p = {result['p_value']:.4f}: {result['verdict']}."
    )
    if not result["suitable"]:
        lines.append("B is not suitable: its F1 is not above 75.")
    return "".join(plain(line) + "\n" for line in lines)


def _spans(spans: list[dict[str, Any]]) -> str:
    return " ".join(f"[{span['text']} {span['label']}]" for span in spans) or "nothing"
