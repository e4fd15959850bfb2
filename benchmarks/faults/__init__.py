"""Put the service through faults on loopback. A scenario takes a `Plan` and gives an `Outcome`."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from benchmarks.servers import Server

T = TypeVar("T")


class Plan(NamedTuple):
    #: An empty folder of the scenario's own.
    folder: Path
    rounds: int
    soak_seconds: float


class Outcome(NamedTuple):
    met: bool
    figures: str


def wait_for(check: Callable[[], T | None], what: str, seconds: float = 30) -> T:
    deadline = time.monotonic() + seconds
    while not (result := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds:g} s for {what}.")
        time.sleep(0.05)
    return result


def samples(server: Server, name: str) -> list[Sample]:
    families = text_string_to_metric_families(server.request("/metrics").decode())
    return [sample for family in families for sample in family.samples if sample.name == name]


def total(server: Server, name: str) -> float:
    return sum(sample.value for sample in samples(server, name))


def wait_for_workers(server: Server) -> None:
    """A server is ready with its first worker, and a scenario needs them all."""
    wait_for(lambda: total(server, "qner_workers") == len(server.workers()) > 1, "the workers")
