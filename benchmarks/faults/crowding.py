"""Clients that stall or ask for too much, against plain `qner serve`."""

import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle

import orjson

from benchmarks.faults import Outcome, Plan, wait_for_workers
from benchmarks.faults.clients import (
    Upload,
    batch,
    examples,
    failed,
    golden_set,
    p99_ms,
    steady_load,
)
from benchmarks.servers import HOST, Server, serving
from qner.entities import Example, Span
from qner.service import Settings

_P99_MS, _STALL = 100, 15


def stalled(plan: Plan) -> Outcome:
    """Ten stalled clients leave /tag's p99 under 100 ms"""
    head = b"POST %s HTTP/1.1\r\nHost: qner\r\nContent-Length: %d\r\n\r\n"
    ways = [
        b"",
        b"POST /tag HTTP/1.1\r\nHo",
        head % (b"/tag", 100) + b'{"text": "wh',
        head % (b"/evaluate", 1_000_000) + golden_set(examples()[:100]),
        head % (b"/tag/batch", len(batch(1000))) + batch(1000),  # It never reads its reply.
    ]

    def stall(server: Server) -> str:
        with ExitStack() as clients:
            for sent in 2 * ways:
                client = clients.enter_context(socket.socket())
                client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
                client.connect((HOST, server.port))
                client.sendall(sent)
            time.sleep(_STALL)
        return f"{2 * len(ways)} clients stalled for {_STALL} s"

    return _latency_during(stall)


def evaluation(plan: Plan) -> Outcome:
    """The largest evaluation allowed leaves /tag's p99 under 100 ms"""
    body = largest_golden_set()

    def evaluate(server: Server) -> str:
        began = time.monotonic()
        scored = orjson.loads(server.request("/evaluate", body, timeout=600))["examples"]
        seconds = time.monotonic() - began
        return f"{scored:,} examples in {len(body) / 2**20:.1f} MB took {seconds:.0f} s"

    return _latency_during(evaluate)


def excess(plan: Plan) -> Outcome:
    """More evaluations than it can take get a 429 or 503 with Retry-After"""
    body, count = golden_set(examples()[:5000]), 3 * Settings.workers * Settings.max_evaluations
    with serving() as server, ThreadPoolExecutor(count) as pool:
        wait_for_workers(server)
        uploads = [Upload(server.port, "/evaluate", body) for _ in range(count)]
        for upload in uploads:
            upload.finish()
        replies = [reply for reply, _ in pool.map(Upload.reply, uploads)]
        server.request("/evaluate", golden_set(examples()[:10]))
    taken = sum(reply.status == 200 for reply in replies)
    refused = sum(r.status in (429, 503) and "Retry-After" in r.headers for r in replies)
    return Outcome(
        0 < taken < count and taken + refused == count,
        f"Of {count} at once, {taken} were scored and {refused} refused with Retry-After",
    )


def _latency_during(fault: Callable[[Server], str]) -> Outcome:
    """The time before the fault is shown too. If that is slow, the machine is to blame."""
    with serving() as server:
        wait_for_workers(server)
        with steady_load(server.port) as calls:
            time.sleep(2)
            began = time.monotonic()
            remark = fault(server)
            ended = time.monotonic()
    before = p99_ms([call for call in calls if call.due < began])
    during = p99_ms([call for call in calls if began <= call.due <= ended] or calls)
    lost = len(failed(calls))
    return Outcome(
        during < _P99_MS and not lost,
        f"{remark}: p99 {during:.1f} ms, against {before:.1f} ms before; "
        f"{lost} of {len(calls):,} requests failed",
    )


def largest_golden_set() -> bytes:
    """At both limits at once: questions are joined into each example until the bytes run out."""
    source, body = cycle(examples()), bytearray()
    for done in range(1, Settings.max_examples + 1):
        room = Settings.max_golden_bytes * done // Settings.max_examples - len(body)
        row, line = Example(""), golden_set([Example("?")])
        while len(longer := golden_set([row := _join(row, next(source))])) <= room:
            line = longer
        body += line
    return bytes(body)


def _join(first: Example, second: Example) -> Example:
    at = len(first.text)
    spans = (Span(start + at, end + at, label) for start, end, label in second.spans)
    return Example(f"{first.text}{second.text} ", (*first.spans, *spans))
