"""Start a server on loopback, wait until it is ready, and weigh it."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple

import psutil

HOST = "127.0.0.1"
QNER = (sys.executable, "-m", "qner")


class Server(NamedTuple):
    process: subprocess.Popen[bytes]
    port: int
    #: From the start of the process to its first 200 on `/readyz`.
    start_seconds: float

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def workers(self) -> list[psutil.Process]:
        return psutil.Process(self.process.pid).children()

    def megabytes(self) -> float:
        """The PSS of the master and its workers, which counts a shared page once."""
        family = [psutil.Process(self.process.pid), *self.workers()]
        return sum(process.memory_full_info().pss for process in family) / 1e6

    def request(self, path: str, body: bytes | None = None, *, timeout: float = 120) -> bytes:
        """GET, or POST a JSON body. Any status but 200 is an error."""
        with closing(HTTPConnection(HOST, self.port, timeout=timeout)) as connection:
            method = "GET" if body is None else "POST"
            connection.request(method, path, body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            content = reply.read()
        if reply.status != 200:
            raise HTTPException(f"{path} answered {reply.status}: {content[:300]!r}")
        return content


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


def pinned(command: Sequence[object], cores: Sequence[int] = ()) -> list[str]:
    """`command`, held to `cores` if there are any."""
    prefix = ["taskset", "--cpu-list", ",".join(map(str, cores))] if cores else []
    return [*prefix, *map(str, command)]


@contextmanager
def serving(
    command: Sequence[object] = (*QNER, "serve"),
    *,
    cores: Sequence[int] = (),
    env: Mapping[str, str] | None = None,
    port: int | None = None,
    patience: float = 120,
) -> Iterator[Server]:
    """Run `command --port N` until the block ends, and then kill all that it started."""
    port = port or free_port()
    with tempfile.TemporaryFile() as log:
        began = time.perf_counter()
        process = subprocess.Popen(
            pinned([*command, "--port", port], cores),
            env={**os.environ, **(env or {})},
            stdout=log,
            stderr=log,
            process_group=0,
        )
        try:
            server = Server(process, port, 0)
            while not _is_ready(server):
                if process.poll() is not None or time.perf_counter() - began > patience:
                    log.seek(0)
                    raise RuntimeError(f"{command} did not start:\n{log.read().decode()}")
                time.sleep(0.02)
            yield server._replace(start_seconds=time.perf_counter() - began)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _is_ready(server: Server) -> bool:
    with suppress(OSError, HTTPException):
        server.request("/readyz", timeout=5)
        return True
    return False
