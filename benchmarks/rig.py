"""Take one system's timings, on a core of its own while wrk runs on another."""

import os
import statistics
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
import orjson

from benchmarks.pool import chunks
from benchmarks.servers import QNER, Server, pinned, serving
from benchmarks.subject import WARM_UP, timings
from benchmarks.tables import OURS

BATCH = 1000
# A transformer would take a minute over a thousand questions, and gains nothing past this many.
_SLOW_BATCH = 128
_CONNECTIONS = 8
_SUBJECT = (sys.executable, "-m", "benchmarks.subject")
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS", "RAYON")}

Figures = dict[str, float]


class Rig:
    def __init__(self, questions: Sequence[str], folder: Path, models: Path, seconds: int) -> None:
        self._seconds, self._folder = seconds, folder
        self._cores = sorted(os.sched_getaffinity(0))
        self._env = {**_ONE_THREAD, "QNER_MODELS": str(models.absolute())}
        (folder / "questions").write_bytes(orjson.dumps(questions))
        warm, rest = questions[:WARM_UP], questions[WARM_UP:]
        for name, texts in ("warm", warm), ("timed", rest):
            (folder / name).write_bytes(b"\n".join(orjson.dumps({"text": text}) for text in texts))
        self._supply = len(rest)
        # From the far end, since the same server has just been sent the first ones.
        self._batches = [orjson.dumps({"texts": texts}) for texts in chunks(rest[::-1], BATCH)]

    def in_process(self, system: str) -> Figures:
        size = BATCH if system in OURS or "spaCy sm" in system else _SLOW_BATCH
        command = [*_SUBJECT, "call", system, self._folder / "questions", size, self._seconds]
        return self._run(pinned(command, self._cores[:1]))

    def one_worker(self, system: str) -> Figures:
        with serving(_command(system, 1), cores=self._cores[:1], env=self._env) as server:
            figures = self._load(server, _CONNECTIONS)
            if system in OURS:
                # One at a time and not by wrk, which would not count the batch that it cuts off.
                taken = timings(partial(server.request, "/tag/batch"), self._batches, self._seconds)
                figures["http_batch"] = BATCH / statistics.mean(taken)
        return figures

    def two_workers(self, system: str) -> Figures:
        with serving(_command(system, 2), cores=self._cores[:2], env=self._env) as server:
            figures = self._load(server, 2 * _CONNECTIONS)
        return {f"two_{name}": figure for name, figure in figures.items()}

    def _load(self, server: Server, connections: int) -> Figures:
        self._wrk(f"{server.url}/tag", "warm", connections, 1)
        server.request("/readyz")  # This waits its turn behind what is left of the warm-up.
        figures = self._wrk(f"{server.url}/tag", "timed", connections, self._seconds)
        return figures | {"megabytes": server.megabytes(), "start": server.start_seconds}

    def _wrk(self, url: str, bodies: str, connections: int, seconds: int) -> Figures:
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "60s"]
        command += "-s", str(Path(__file__).with_name("wrk.lua")), url, "--"
        found = self._run(pinned([*command, self._folder / bodies], self._cores[-1:]))
        if found["errors"]:
            raise click.ClickException(f"{found['errors']} requests to {url} failed.")
        if found["requests"] > self._supply:
            click.echo("The pool ran out, so some questions were sent twice.", err=True)
        rate = found["requests"] / found["seconds"]
        return {"rate": rate, "p50": found["p50"], "p99": found["p99"]}

    def _run(self, command: Sequence[str]) -> Figures:
        done = subprocess.run(command, env=os.environ | self._env, capture_output=True, text=True)
        if done.returncode:
            raise click.ClickException(f"{' '.join(command)} failed:\n{done.stderr}")
        return orjson.loads(done.stdout.splitlines()[-1])


def _command(system: str, workers: int) -> list[object]:
    if system in OURS:
        return [*QNER, "serve", "--model", system, "--workers", workers]
    return [*_SUBJECT, "serve", system]
