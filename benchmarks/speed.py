"""Time our models beside the peers, in turn on one core: `python -m benchmarks.speed`."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from statistics import median

import click
import orjson

from benchmarks.accuracy import ask, golden_sets
from benchmarks.peers import CACHE
from benchmarks.picture import draw
from benchmarks.pool import pool_option, read_pool
from benchmarks.rig import Figures, Rig
from benchmarks.subject import EMPTY, EMPTY_THREADED
from benchmarks.tables import DOCS, OURS, figure, markdown, publish, shown, write_option
from qner import load
from qner.cli.options import FOLDER, models_option
from qner.files import write_atomically
from qner.scoring import f_measure, tally

_SMALL, _WHOLE = "spaCy sm", "spaCy sm, whole pipeline"
_TRANSFORMERS = "spaCy trf", "BERT uncased", "BERT uncased, partly int8", "BERT uncased, int8"
TAGGERS = (*OURS, _SMALL, *_TRANSFORMERS)
SYSTEMS = (*OURS, _SMALL, _WHOLE, *_TRANSFORMERS, EMPTY, EMPTY_THREADED)
PARTS: dict[str, tuple[Callable[[Rig, str], Figures], tuple[str, ...]]] = {
    "process": (Rig.in_process, (*TAGGERS, _WHOLE)),
    "http": (Rig.one_worker, (*TAGGERS, EMPTY, EMPTY_THREADED)),
    "workers": (Rig.two_workers, OURS),
}
_COLUMNS = {
    "f1": "F1, dev sets",
    "batch": "Batch, questions/s",
    "call": "One call, ms",
    "rate": "HTTP, requests/s",
    "p50": "p50, ms",
    "p99": "p99, ms",
    "megabytes": "PSS, MB",
    "start": "Start, s",
}
# A shared machine changes pace by the minute, so the systems take turns, and the median counts.
_HTTP_ROUNDS = 3
_SAVED = CACHE / "speed.json"

Results = Mapping[str, Figures]


def rates_table(results: Results) -> str:
    rows = (
        [shown(system), *(figure(results[system].get(column)) for column in _COLUMNS)]
        for system in SYSTEMS
        if system in results
    )
    return markdown(["", *_COLUMNS.values()], rows)


def goals(results: Results, model: str) -> Iterator[tuple[str, str]]:
    """Each derived figure, beside its goal if it has one."""
    # What was not measured is NaN, and so is all that is worked out from it.
    own, empty, threaded, small, slow = (
        defaultdict(lambda: float("nan"), results.get(system, {}))
        for system in (model, EMPTY, EMPTY_THREADED, _SMALL, "BERT uncased")
    )
    share, multiple = {"default": (0.5, 5), "fast": (0.7, 20)}[model]
    yield "`/tag` ÷ the empty route, our worker", _at_least(own["rate"] / empty["rate"], share)
    yield "`/tag` ÷ the empty route, gthread", _at_least(own["rate"] / threaded["rate"], share)
    yield "`/tag` ÷ spaCy sm", _at_least(own["rate"] / small["rate"], 2)
    yield "`/tag` ÷ BERT uncased", figure(own["rate"] / slow["rate"])
    yield "Batch ÷ spaCy sm", _at_least(own["batch"] / small["batch"], multiple)
    yield "`/tag/batch`, questions/s", figure(own["http_batch"])
    yield "`/tag/batch` ÷ batch in process", _at_least(own["http_batch"] / own["batch"], 0.8)
    yield "Two workers ÷ one, on `/tag`", figure(own["two_rate"] / own["rate"])
    yield "Two workers: start, s", _under(own["two_start"], 2)
    yield "Two workers: PSS, MB", _under(own["two_megabytes"], 350)
    yield "The second worker adds, MB", _under(own["two_megabytes"] - own["megabytes"], 80)


def goals_table(results: Results) -> str:
    columns = [dict(goals(results, model)) for model in OURS]
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    return markdown(["", *map(shown, OURS)], rows)


def dev_f1(system: str, data: Path, models: Path) -> float:
    sets = golden_sets(data)
    tagger = load(system, models=models) if system in OURS else system
    answers = ask(tagger, sets["dev_lower"] + sets["dev_cased"])
    return 100 * float(f_measure(tally(*zip(*answers, strict=True)).sum(axis=0)))


def _at_least(value: float, goal: float) -> str:
    return f"{figure(value)} (goal {goal}{', missed' * (value < goal)})"


def _under(value: float, goal: float) -> str:
    return f"{figure(value)} (goal under {goal}{', missed' * (value >= goal)})"


@click.command()
@pool_option
@click.option("--data", type=FOLDER, help="What `qner data fetch` wrote, for F1 and the picture.")
@click.option("--only", type=click.Choice(SYSTEMS), multiple=True, help="Measure these rows.")
@click.option("--ours", is_flag=True, help="Measure our rows, and those that our goals rest on.")
@click.option("--part", type=click.Choice([*PARTS]), multiple=True, help="Measure these columns.")
@click.option("--quick", is_flag=True, help="Try it out: time each for a second, and save nothing.")
@models_option
@write_option
def main(
    pool: Path,
    data: Path | None,
    only: tuple[str, ...],
    ours: bool,
    part: tuple[str, ...],
    quick: bool,
    models: Path,
    write: bool,
) -> None:
    """Print the tables of docs/speed.md. What is not measured comes from the last run."""
    if write and (quick or part or only or not data):
        raise click.UsageError("--write needs --data, and no --quick, --only or --part.")
    chosen = only or ((*OURS, EMPTY, EMPTY_THREADED, _SMALL) if ours else SYSTEMS)
    fresh: dict[str, Figures] = {system: {} for system in chosen}
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(read_pool(pool), Path(folder), models, seconds=1 if quick else 6)
        for name in part or PARTS:
            measure, systems = PARTS[name]
            runs: dict[str, list[Figures]] = defaultdict(list)
            rounds = _HTTP_ROUNDS if name == "http" and not quick else 1
            for system in [system for system in systems if system in chosen] * rounds:
                click.echo(f"{name}: {system}", err=True)
                runs[system].append(measure(rig, system))
            for system, found in runs.items():
                fresh[system] |= {key: median(run[key] for run in found) for key in found[0]}
    # Only now, or this process would take a share of the models' pages out of the servers' PSS.
    for system in filter(chosen.__contains__, TAGGERS):
        fresh[system] |= {"f1": dev_f1(system, data, models)} if data else {}
    results = orjson.loads(_SAVED.read_bytes()) if _SAVED.exists() and not quick else {}
    results |= {system: results.get(system, {}) | figures for system, figures in fresh.items()}
    if not quick:
        write_atomically(_SAVED, orjson.dumps(results))
    # A goal is a ratio within one run. The transformer is too far behind for noise to matter.
    ratios = goals_table({"BERT uncased": results.get("BERT uncased", {}), **fresh})
    publish({"rates": rates_table(results), "goals": ratios}, DOCS / "speed.md" if write else None)
    if write:
        points = {s: (r["rate"], r["f1"]) for s, r in results.items() if {"rate", "f1"} <= {*r}}
        draw(points, results[EMPTY]["rate"], DOCS / "tradeoff.png")


if __name__ == "__main__":
    main()
