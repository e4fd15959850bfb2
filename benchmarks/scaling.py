"""Time each job at two sizes, to see how it grows: `python -m benchmarks.scaling`."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import cycle, islice
from pathlib import Path
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

import click
import orjson

from benchmarks.pool import pool_option, read_pool
from benchmarks.servers import QNER, Server, pinned, serving
from benchmarks.tables import DOCS, OURS, figure, markdown, publish, write_option
from qner.cli.options import FOLDER, models_option
from qner.formats import read_examples, write_examples
from qner.store import Store

_REPEATS = 7
# `default` doubts most nonsense and asks its transformer, so a million would take it an hour.
_LINES = {"default": (10_000, 100_000), "fast": (100_000, 1_000_000)}
_NONSENSE = {"default": (10_000, 30_000), "fast": (100_000, 1_000_000)}


class Row(NamedTuple):
    job: str
    model: str
    size: int
    seconds: float
    megabytes: float


class Jobs:
    """A job runs on the first core. `share` shrinks the large sizes, for a trial."""

    def __init__(self, pool: Path, data: Path, folder: Path, models: Path, share: float) -> None:
        self._questions = cycle(read_pool(pool))
        examples = [e for p in sorted(data.glob("train/*")) for e in read_examples(p).examples]
        self._examples = Random(0).sample(examples, len(examples))
        self._file, self._trained, self._share = folder / "input", folder / "models", share
        self._core, self._models = [min(os.sched_getaffinity(0))], models

    def tag(self) -> Iterator[Row]:
        for model in OURS:
            command = "tag", "--model", model, "--models", self._models
            runs = sorted(self._run(*command, "--", text) for text in self._take(_REPEATS))
            yield Row("`qner tag TEXT`, questions", model, 1, *runs[_REPEATS // 2])
        for model in OURS:
            for size in self._shrunk(*_LINES[model]):
                self._file.write_text("\n".join(self._take(size)), "utf-8")
                cost = self._run(
                    "tag", "--model", model, "--models", self._models, "--input", self._file
                )
                yield Row("`qner tag --input`, lines", model, size, *cost)

    def requests(self) -> Iterator[Row]:
        for job, path, sizes, repeats, body in (
            ("`/tag`, characters", "/tag", (1000, 10_000), _REPEATS, self._long_question),
            ("`/tag/batch`, questions", "/tag/batch", (100, 1000), _REPEATS, self._batch),
            ("`/evaluate`, examples", "/evaluate", self._shrunk(2000, 20_000), 1, self._golden),
        ):
            for model in OURS:
                with self._serving(model) as server:
                    for _ in range(*self._shrunk(50)):
                        server.request("/tag/batch", self._batch(100))
                    server.request(path, body(100))
                    for size in sizes:
                        times = [_timed(server, path, body(size)) for _ in range(repeats)]
                        peak = _peak_megabytes(server.workers()[0].pid)
                        yield Row(job, model, size, statistics.median(times), peak)

    def nonsense(self) -> Iterator[Row]:
        for model in OURS:
            random, sent, seconds = Random(0), 0, 0.0
            with self._serving(model) as server:
                for size in self._shrunk(*_NONSENSE[model]):
                    while sent < size:
                        texts = [_nonsense(random) for _ in range(min(1000, size - sent))]
                        seconds += _timed(server, "/tag/batch", orjson.dumps({"texts": texts}))
                        sent += len(texts)
                    peak = _peak_megabytes(server.workers()[0].pid)
                    yield Row("Random words, questions", model, size, seconds, peak)

    def train(self) -> Iterator[Row]:
        yield Row("`qner train --base`, examples", "default", 500, *self._train(500, "default"))
        yield Row("`qner train`, examples", "a new CRF", 500, *self._train(500))

    def train_large(self) -> Iterator[Row]:
        for size in self._shrunk(70_000):
            yield Row("`qner train`, examples", "a new CRF", size, *self._train(size))

    def _train(self, size: int, base: str | None = None) -> tuple[float, float]:
        self._file.write_text("".join(write_examples(self._examples[:size], "jsonl")), "utf-8")
        options = ["--base", Store(self._models).find(base).folder] if base else []
        return self._run("train", self._file, "--name", "x", "--models", self._trained, *options)

    def _run(self, *arguments: object) -> tuple[float, float]:
        """A child's `ru_maxrss` would start from our own, so its peak is read while it runs."""
        command, peak, began = pinned([*QNER, *arguments], self._core), 0.0, time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                peak = _peak_megabytes(process.pid) or peak
                time.sleep(0.004)
        if process.returncode:
            raise click.ClickException(f"{' '.join(command)} failed.")
        return time.perf_counter() - began, peak

    def _serving(self, model: str) -> AbstractContextManager[Server]:
        command = *QNER, "serve", "--model", model, "--models", self._models, "--workers", 1
        return serving(command, cores=self._core)

    def _shrunk(self, *sizes: int) -> Sequence[int]:
        return [max(1, int(size * self._share)) for size in sizes]

    def _take(self, count: int) -> list[str]:
        return list(islice(self._questions, count))

    def _long_question(self, size: int) -> bytes:
        return orjson.dumps({"text": " ".join(self._take(size // 20))[:size]})

    def _batch(self, size: int) -> bytes:
        return orjson.dumps({"texts": self._take(size)})

    def _golden(self, size: int) -> bytes:
        return "".join(write_examples(Random(size).sample(self._examples, size), "jsonl")).encode()


def _nonsense(random: Random) -> str:
    letters = "".join(random.choices(ascii_lowercase, k=42))
    return " ".join(letters[i : i + 7] for i in range(0, 42, 7))


def _timed(server: Server, path: str, body: bytes) -> float:
    began = time.perf_counter()
    server.request(path, body)
    return time.perf_counter() - began


def _peak_megabytes(pid: int) -> float:
    """A process's highest RSS so far, or 0 if it has ended."""
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(peak[1]) * 1024 / 1e6 if peak else 0


def growth_table(rows: Sequence[Row]) -> str:
    """A line for each job and model, from its smallest size to its largest."""
    lines = []
    for job, model in dict.fromkeys(row[:2] for row in rows):
        runs = [row for row in rows if row[:2] == (job, model)]
        _, _, sizes, seconds, megabytes = zip(*runs, strict=True)
        growth = figure(seconds[-1] / seconds[0] if len(runs) > 1 else None)
        columns = map("{:,}".format, sizes), map(figure, seconds), map(figure, megabytes)
        size, taken, peak = map(" → ".join, columns)
        lines.append([job, model, size, taken, growth, peak])
    return markdown(["Job", "Model", "Size", "Seconds", "Times as long", "Peak RSS, MB"], lines)


PARTS = {"tag": Jobs.tag, "requests": Jobs.requests, "nonsense": Jobs.nonsense, "train": Jobs.train}


@click.command()
@pool_option
@click.option("--data", type=FOLDER, required=True, help="What `qner data fetch` wrote.")
@click.option("--part", type=click.Choice([*PARTS]), multiple=True, help="Run only these parts.")
@click.option("--large", is_flag=True, help="Also train on 70,000 examples, which takes minutes.")
@click.option("--quick", is_flag=True, help="Try it out, with a fiftieth of the large inputs.")
@models_option
@write_option
def main(
    pool: Path,
    data: Path,
    part: tuple[str, ...],
    large: bool,
    quick: bool,
    models: Path,
    write: bool,
) -> None:
    """Print the last table of docs/speed.md."""
    if write and (quick or part):
        raise click.UsageError("--write needs a whole run. Leave out --quick and --part.")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        jobs = Jobs(pool, data, Path(folder), models, 0.02 if quick else 1)
        for run in [PARTS[name] for name in part or PARTS] + [Jobs.train_large] * large:
            for row in run(jobs):
                click.echo(row, err=True)
                rows.append(row)
    publish({"scaling": growth_table(rows)}, DOCS / "speed.md" if write else None)


if __name__ == "__main__":
    main()
