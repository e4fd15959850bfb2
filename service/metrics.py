"""What the service counts, summed over its workers. No label takes its value from a request."""

import threading
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from http import HTTPStatus
from itertools import accumulate, count

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from qner.entities import LABELS, Entity
from qner.service.board import Board

WORK = ("/tag", "/tag/batch", "/evaluate")
ROUTES = (*WORK, "/models", "/healthz", "/readyz", "/metrics", "/openapi.yaml", "/", "other")
KINDS = ("model", "names")
SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 30.0)
SCORES = (0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0)

# Where each figure is on the board. A histogram is its buckets, then +Inf, then its sum.
_cell = count()
_REQUESTS = {route: {int(status): next(_cell) for status in HTTPStatus} for route in ROUTES}
_SECONDS = {route: [next(_cell) for _ in range(len(SECONDS) + 2)] for route in ROUTES}
_SCORES = {label: [next(_cell) for _ in range(len(SCORES) + 2)] for label in LABELS}
_RELOADS = {kind: next(_cell) for kind in KINDS}
_FAILURES = {kind: next(_cell) for kind in KINDS}
_QUESTIONS, _EMPTY, _LOWERCASE, _CELLS = (next(_cell) for _ in range(4))


class Metrics(Collector):
    """A figure is on the board before its request is answered, so a scrape is never stale."""

    def __init__(self, seats: int) -> None:
        self.board = Board(seats, _CELLS)
        self._lock = threading.Lock()

    def count_request(self, route: str, status: int, seconds: float) -> None:
        cells, histogram = self.board.cells, _SECONDS[route]
        with self._lock:
            cells[_REQUESTS[route][status]] += 1
            cells[histogram[bisect_left(SECONDS, seconds)]] += 1
            cells[histogram[-1]] += seconds

    def count_questions(self, texts: Sequence[str], found: Sequence[list[Entity]]) -> None:
        cells = self.board.cells
        with self._lock:
            cells[_QUESTIONS] += len(texts)
            cells[_LOWERCASE] += sum(map(str.islower, texts))
            cells[_EMPTY] += found.count([])
            for entities in found:
                for _, label, _, _, score in entities:
                    histogram = _SCORES[label]
                    cells[histogram[bisect_left(SCORES, score)]] += 1
                    cells[histogram[-1]] += score

    def count_reload(self, kind: str, *, failed: bool) -> None:
        with self._lock:
            self.board.cells[(_FAILURES if failed else _RELOADS)[kind]] += 1

    def collect(self) -> Iterator[Metric]:
        yield from self._counts(self.board.totals())
        yield from self._states()

    def _counts(self, totals: list[float]) -> Iterator[Metric]:
        requests = CounterMetricFamily(
            "qner_requests", "Requests answered.", labels=["route", "status"]
        )
        for route, statuses in _REQUESTS.items():
            for status, cell in statuses.items():
                # A series that starts at zero lets rate() see its first step.
                if totals[cell] or (route in WORK and status in (200, 429, 500, 503)):
                    requests.add_metric([route, str(status)], totals[cell])
        yield requests

        for name, text, label, bounds, places in [
            ("qner_request_seconds", "Time taken to answer.", "route", SECONDS, _SECONDS),
            ("qner_entity_score", "Scores of the entities found.", "label", SCORES, _SCORES),
        ]:
            histogram = HistogramMetricFamily(name, text, labels=[label])
            for value, cells in places.items():
                *counts, total = (totals[cell] for cell in cells)
                buckets = zip([*map(str, bounds), "+Inf"], accumulate(counts), strict=True)
                histogram.add_metric([value], list(buckets), total)
            yield histogram

        entities = CounterMetricFamily("qner_entities", "Entities found.", labels=["label"])
        for label, cells in _SCORES.items():
            entities.add_metric([label], sum(totals[cell] for cell in cells[:-1]))
        yield entities

        for name, text, cell in [
            ("qner_questions", "Questions tagged.", _QUESTIONS),
            ("qner_questions_without_entities", "Questions in which nothing was found.", _EMPTY),
            ("qner_lowercase_questions", "Questions that were all in lowercase.", _LOWERCASE),
        ]:
            yield CounterMetricFamily(name, text, totals[cell])

        for name, text, kinds in [
            ("qner_reloads", "Times that a process took up a new model or names file.", _RELOADS),
            ("qner_reload_failures", "Times that a process could not load one.", _FAILURES),
        ]:
            reloads = CounterMetricFamily(name, text, labels=["kind"])
            for kind, cell in kinds.items():
                reloads.add_metric([kind], totals[cell])
            yield reloads

    def _states(self) -> Iterator[Metric]:
        workers = self.board.notices()
        yield GaugeMetricFamily("qner_workers", "Workers that are serving.", len(workers))
        yield _info(
            "qner_model_info",
            "The version that a model's bare name means, in any worker.",
            ["name", "version"],
            (tuple(model) for worker in workers for model in worker["models"]),
        )
        yield _info(
            "qner_names_info",
            "The names file in use, in any worker.",
            ["checksum"],
            ((worker["names"],) for worker in workers if worker["names"]),
        )
        failing = GaugeMetricFamily(
            "qner_reload_failing",
            "1 while a worker keeps an old one in its place.",
            labels=["kind"],
        )
        for kind in KINDS:
            failing.add_metric([kind], any(kind in worker["failing"] for worker in workers))
        yield failing


def _info(name: str, text: str, labels: list[str], rows: Iterable[tuple[str, ...]]) -> Metric:
    gauge = GaugeMetricFamily(name, text, labels=labels)
    for row in sorted(set(rows)):
        gauge.add_metric(row, 1)
    return gauge
