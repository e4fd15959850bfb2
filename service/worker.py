"""A gevent worker that outlasts slow clients, stops promptly, and logs nothing that they sent."""

import socket
import sys
import time
from contextlib import suppress
from http import HTTPStatus
from typing import Any

import gevent
import orjson
from gevent.pool import Pool
from gevent.server import StreamServer
from gunicorn import http
from gunicorn.http import errors, wsgi
from gunicorn.workers.ggevent import GeventWorker

from qner.service import logs
from qner.service.concurrency import give_way
from qner.service.problems import Problem, internal_error

_TICK = 0.1
# A client that always has its next request ready would otherwise keep the loop to itself.
_IN_A_ROW = 64
# How long a client gets to finish sending, once it has been refused or the worker is stopping.
_LINGER, _LAST_CALL = 5.0, 0.5
# The loop waits this long for a busy thread each time that it wants the GIL back.
_SWITCH_INTERVAL = 0.0002


class Worker(GeventWorker):
    def patch(self) -> None:
        """Make only the listeners cooperative. Slow jobs need real threads and locks."""
        self.sockets: list[Any] = [
            gevent.socket.socket(listener.FAMILY, fileno=listener.sock.detach())
            for listener in self.sockets
        ]

    def run(self) -> None:
        sys.setswitchinterval(_SWITCH_INTERVAL)
        gevent.get_hub().print_exception = lambda _, *error: self.log.error(
            "The event loop caught an error.", exc_info=error
        )
        # Gunicorn reads a dozen settings a request, each through a slow `__getattr__`.
        self.cfg.__dict__.update({name: entry.get() for name, entry in self.cfg.settings.items()})
        #: When each connection began to wait for a request, or to read one.
        self._idle: dict[Any, float] = {}
        self._busy: dict[Any, float] = {}
        [listener] = self.sockets
        self._address = listener.getsockname()
        listener.setblocking(True)
        connections = Pool(self.worker_connections)
        server = StreamServer(listener, self._serve, spawn=connections)
        server.max_accept = 1  # So that the workers share a burst of new connections.
        server.start()
        while self.alive:
            self._tick(self.app.settings.keep_alive)
        server.close()
        stopped = time.monotonic()
        while connections and time.monotonic() - stopped < self.cfg.graceful_timeout:
            self._tick(_LAST_CALL)
        gevent.sleep(0.001)  # The last lines of the access log are written on the next turn.

    def _tick(self, patience: float) -> None:
        self.notify()
        gevent.sleep(_TICK)
        now = time.monotonic()
        for clients, limit in (self._idle, patience), (self._busy, self.app.settings.timeout):
            for client in [client for client, since in clients.items() if now - since > limit]:
                del clients[client]
                _stop_reading(client)

    def _serve(self, client: Any, address: Any) -> None:
        parser = http.get_parser(self.cfg, client, address)
        try:
            client.setblocking(True)
            if option := getattr(socket, "TCP_USER_TIMEOUT", None):  # For one that never reads.
                client.setsockopt(socket.IPPROTO_TCP, option, int(self.app.settings.timeout * 1e3))
            answered = 0
            while self._answer(parser, client, address):
                answered += 1
                if answered % _IN_A_ROW == 0:
                    give_way()
        except (StopIteration, OSError):
            pass  # The client has gone.
        except Exception as error:
            self._refuse(client, error)
        finally:
            self._idle.pop(client, None)
            self._busy.pop(client, None)

    def _answer(self, parser: Any, client: Any, address: Any) -> bool:
        """Answer one request, and say whether the connection can take another."""
        self._idle[client] = time.monotonic()
        request = next(parser)
        if self._idle.pop(client, None):
            self._busy[client] = time.monotonic()
        response, environ = wsgi.create(request, client, address, self._address, self.cfg)
        body = self.wsgi(environ, response.start_response)
        # Gunicorn would read the rest of a refused body, however long, while the loop stood still.
        unread = _is_unread(request.body)
        if not self._busy.pop(client, None) or unread or not self.alive:
            response.force_close()
        response.sock = packet = _Packet()
        try:
            for piece in body:
                response.write(piece)
            response.close()
        finally:
            if hasattr(body, "close"):
                body.close()
        client.sendall(b"".join(packet))
        if unread:
            _linger(client)
        return not response.should_close()

    def _refuse(self, client: Any, error: Exception) -> None:
        """Gunicorn would answer in HTML, and log the request line with its query string."""
        name = type(error).__name__
        if isinstance(error, errors.LimitRequestLine):
            problem = Problem("url_too_long", "The URL is too long. Use POST.")
        elif isinstance(error, errors.LimitRequestHeaders):
            problem = Problem("headers_too_large", "The headers are too many or too long.")
        elif isinstance(error, errors.ParseException):
            problem = Problem("invalid_http", f"This is not HTTP/1.1 ({name}). Encode the URL.")
        else:
            problem = internal_error()
        logs.request_id.set(id := logs.new_request_id())
        if service := self.app.service:
            service.metrics.count_request("other", problem.status, 0)
        if problem.status == 500:
            self.log.error("A connection failed.", exc_info=error)
        else:
            self.log.warning("Refused a malformed request (%s).", name)
        body = orjson.dumps(problem.to_json(), option=orjson.OPT_APPEND_NEWLINE)
        headers = {**problem.headers, "Content-Length": len(body), "Connection": "close"}
        headers["X-Request-ID"] = id
        head = f"HTTP/1.1 {problem.status} {HTTPStatus(problem.status).phrase}\r\n"
        head += "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        with suppress(OSError):
            client.sendall(f"{head}\r\n".encode() + body)
            _linger(client)


class _Packet(list[bytes]):
    """Stands in for the socket, so that a reply's head and body leave in one system call."""

    sendall = list.append


def _is_unread(body: Any) -> bool:
    reader = body.reader
    return body.failed or bool(getattr(reader, "length", 0) or getattr(reader, "parser", None))


def _stop_reading(client: Any) -> None:
    """A read that is waiting finds the end of its input. A reply can still be sent."""
    plain = socket.socket(fileno=client.fileno())
    with suppress(OSError):
        plain.shutdown(socket.SHUT_RD)
    plain.detach()


def _linger(client: Any) -> None:
    """Closing on unread input resets the connection, and the client might lose the reply."""
    client.shutdown(socket.SHUT_WR)
    with gevent.Timeout(_LINGER, False):
        while client.recv(256 * 1024):
            give_way()
