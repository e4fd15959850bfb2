"""Give every request an id, a count and a line in the log."""

import re
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from qner.service import logs
from qner.service.metrics import ROUTES, Metrics

_ID = re.compile(r"[A-Za-z0-9._:/+=@-]{1,128}")


class Observer:
    """WSGI middleware. Flask's hooks would do the same, more slowly."""

    def __init__(self, app: WSGIApplication, metrics: Metrics, *, access_log: bool) -> None:
        self._app, self._metrics = app, metrics
        self._log = logs.AccessLog() if access_log else None

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began = perf_counter()
        id = environ.get("HTTP_X_REQUEST_ID")
        if not (id and _ID.fullmatch(id)):
            id = logs.new_request_id()
        logs.request_id.set(id)

        def start(status: str, headers: list[tuple[str, str]], *rest: Any) -> Callable:
            # A path that is not ours may hold anything, even a question.
            route = path if (path := environ["PATH_INFO"]) in ROUTES else "other"
            code, seconds = int(status[:3]), perf_counter() - began
            self._metrics.count_request(route, code, seconds)
            if self._log:
                self._log.write(id, environ["REQUEST_METHOD"], route, code, seconds)
            return start_response(status, [*headers, ("X-Request-ID", id)], *rest)

        return self._app(environ, start)
