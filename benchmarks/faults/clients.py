"""Clients that never retry: a steady load of questions, and requests held back on purpose."""

import select
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPResponse
from random import Random
from typing import NamedTuple

import numpy as np
import orjson

from benchmarks.servers import HOST
from qner.entities import Example
from qner.training.questions import written_questions

RATE, CONNECTIONS = 200, 8


class Call(NamedTuple):
    """One request to /tag. Its status is 0 if no whole reply came."""

    text: str
    due: float
    done: float
    client_port: int
    status: int
    body: bytes


@cache
def examples() -> list[Example]:
    written = written_questions()
    return Random(0).sample(written, len(written))


def batch(size: int) -> bytes:
    return orjson.dumps({"texts": [text for text, _ in examples()[:size]]})


@contextmanager
def steady_load(port: int) -> Iterator[list[Call]]:
    """Ask `RATE` questions a second, from a second before the block to a second after it."""
    calls: list[Call] = []
    texts, stop = [text for text, _ in examples()], threading.Event()
    began = time.monotonic()

    def client(turn: int) -> None:
        with closing(HTTPConnection(HOST, port, timeout=10)) as connection:
            while not stop.wait((due := began + turn / RATE) - time.monotonic()):
                calls.append(_ask(connection, texts[turn % len(texts)], due))
                turn += CONNECTIONS

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        clients = pool.map(client, range(CONNECTIONS))
        try:
            time.sleep(1)
            yield calls
            time.sleep(1)
        finally:
            stop.set()
        list(clients)


def _ask(connection: HTTPConnection, text: str, due: float) -> Call:
    # Like any connection pool, it does not reuse a connection that the server has closed.
    if connection.sock and is_readable(connection):
        connection.close()
    port = 0
    try:
        if not connection.sock:
            connection.connect()
        port = connection.sock.getsockname()[1]
        connection.request("POST", "/tag", orjson.dumps({"text": text}))
        reply = connection.getresponse()
        status, body = reply.status, reply.read()
    except (OSError, HTTPException):
        connection.close()
        status, body = 0, b""
    return Call(text, due, time.monotonic(), port, status, body)


def is_readable(connection: HTTPConnection) -> bool:
    return bool(select.select([connection.sock], [], [], 0)[0])


def failed(calls: list[Call]) -> list[Call]:
    return [call for call in calls if call.status != 200]


def p99_ms(calls: list[Call]) -> float:
    """Timed from when each was due, so that a stall counts against all those it held up."""
    return 1000 * float(np.quantile([call.done - call.due for call in calls], 0.99))


class Upload:
    """A POST that has been sent but for its last byte."""

    def __init__(self, port: int, path: str, body: bytes) -> None:
        self.connection, self._last = HTTPConnection(HOST, port, timeout=600), body[-1:]
        self.connection.request("POST", path, body[:-1], {"Content-Length": str(len(body))})

    def finish(self) -> None:
        self.connection.send(self._last)

    def reply(self) -> tuple[HTTPResponse, bytes]:
        with closing(self.connection):
            reply = self.connection.getresponse()
            return reply, reply.read()


def golden_set(rows: list[Example]) -> bytes:
    return b"".join(
        orjson.dumps({"text": text, "entities": [span._asdict() for span in spans]}) + b"\n"
        for text, spans in rows
    )
