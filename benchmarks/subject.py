"""The process that is measured: one tagger, timed in process or put behind a Flask route."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click
import orjson
from flask import Flask, request
from gunicorn.app.base import BaseApplication

import qner
from benchmarks.peers import PEERS
from benchmarks.pool import chunks
from benchmarks.servers import HOST
from benchmarks.tables import OURS
from qner.service import Settings, server

EMPTY, EMPTY_THREADED = "Empty route, our worker", "Empty route, gthread worker"
WARM_UP = 5000

TagBatch = Callable[[Sequence[str]], Sequence[Any]]


def tagger_of(system: str) -> TagBatch:
    if system in OURS:
        return qner.load(system).tag_batch
    peer = PEERS[system]
    return lambda texts: list(map(peer.spans, texts, peer.guess(texts)))


def timings(tag: Callable[[Any], object], batches: Iterable[object], seconds: float) -> list[float]:
    """How long each batch takes, until `seconds` have passed."""
    taken, deadline = [], time.perf_counter() + seconds
    for batch in batches:
        began = time.perf_counter()
        tag(batch)
        taken.append((ended := time.perf_counter()) - began)
        if ended > deadline:
            break
    return taken


def create_app(system: str) -> Flask:
    """As little as a route can do, with no validation, metrics or log."""
    app = Flask(__name__)
    app.add_url_rule("/readyz", "ready", lambda: "")
    if system in (EMPTY, EMPTY_THREADED):

        @app.post("/tag")
        def ignore() -> str:
            request.get_data()
            return ""
    else:
        tag = tagger_of(system)
        tag(["Is the model loaded and warm?"])

        @app.post("/tag")
        def answer() -> bytes:
            return orjson.dumps(tag([orjson.loads(request.get_data())["text"]])[0], default=list)

    return app


class Threaded(BaseApplication):
    def __init__(self, app: Flask, port: int) -> None:
        self._app, self._port = app, port
        super().__init__()

    def load_config(self) -> None:
        options = {"bind": f"{HOST}:{self._port}", "threads": 4, "control_socket_disable": True}
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


@click.group()
def main() -> None:
    """`benchmarks.speed` runs these commands."""


@main.command()
@click.argument("system")
@click.option("--port", type=int, required=True)
def serve(system: str, port: int) -> None:
    if system == EMPTY_THREADED:
        Threaded(create_app(system), port).run()
    else:
        server.run(lambda: create_app(system), Settings(HOST, port, workers=1))


@main.command()
@click.argument("system")
@click.argument("file", type=Path)
@click.argument("size", type=int)
@click.argument("seconds", type=float)
def call(system: str, file: Path, size: int, seconds: float) -> None:
    """No question is seen twice: warming up, single calls and batches each have their own."""
    tag, questions = tagger_of(system), orjson.loads(file.read_bytes())
    warm, singles, rest = questions[:WARM_UP], questions[WARM_UP:10_000], questions[10_000:]
    tag(warm[:1])
    timings(tag, chunks(warm, size // 10), seconds / 5)
    alone = timings(tag, chunks(singles, 1), seconds / 2)
    together = timings(tag, chunks(rest, size), seconds)
    figures = {"batch": size / statistics.mean(together), "call": statistics.median(alone) * 1e3}
    click.echo(orjson.dumps(figures))


if __name__ == "__main__":
    main()
