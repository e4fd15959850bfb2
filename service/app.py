"""The Flask app."""

import hmac
from collections.abc import Callable
from typing import NamedTuple

from flask import Flask, Request, Response, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound
from werkzeug.routing import MapAdapter

from qner.service import playground
from qner.service.bodies import JsonReply
from qner.service.deployment import Deployment
from qner.service.evaluating import Evaluating
from qner.service.logs import log
from qner.service.metrics import Metrics
from qner.service.observer import Observer
from qner.service.operations import Operations
from qner.service.problems import Problem, internal_error
from qner.service.settings import Settings
from qner.service.tagging import Tagging

_PROBES = ("healthz", "readyz")


class Service(NamedTuple):
    """What the server needs of the app. It is `app.extensions["qner"]`."""

    deployment: Deployment
    metrics: Metrics


class App(Flask):
    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        """No route depends on the host, and parsing it is a quarter of Flask's cost."""
        if request is None:
            return None
        root, scheme = request.root_path, request.scheme
        return MapAdapter(self.url_map, "", root, "", scheme, request.path, request.method)


def create_app(settings: Settings | None = None) -> Flask:
    """An app with its model loaded and warm. A bad model or names file raises a `QnerError`."""
    settings = settings or Settings()
    # A reload by SIGHUP runs old and new workers side by side, and SIGTTIN adds more.
    metrics = Metrics(seats=4 * settings.workers + 16)
    deployment = Deployment(settings, metrics)
    tagging, operations = Tagging(settings, deployment, metrics), Operations(deployment, metrics)

    app = App(__name__, static_folder=None)
    app.extensions["qner"] = Service(deployment, metrics)
    app.url_map.merge_slashes = False
    app.route("/tag", methods=["GET", "POST"])(tagging.tag)
    app.post("/tag/batch")(tagging.batch)
    app.post("/evaluate")(Evaluating(settings, deployment).evaluate)
    app.get("/models")(operations.models)
    app.get("/healthz")(operations.healthz)
    app.get("/readyz")(operations.readyz)
    app.get("/metrics")(operations.metrics)
    app.get("/openapi.yaml")(operations.openapi)
    app.register_blueprint(playground.blueprint)

    if settings.token:
        app.before_request(_guard(settings.token))
    app.register_error_handler(Problem, _problem_reply)
    app.register_error_handler(NotFound, _not_found)
    app.register_error_handler(MethodNotAllowed, _wrong_method)
    app.register_error_handler(Exception, _crash)
    app.wsgi_app = Observer(app.wsgi_app, metrics, access_log=settings.access_log)  # type: ignore[method-assign]
    return app


def _guard(token: str) -> Callable[[], None]:
    expected = token.encode()

    def check() -> None:
        scheme, _, given = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        matches = hmac.compare_digest(given.strip(" ").encode("latin-1"), expected)
        if matches and scheme.lower() == "bearer":
            return
        if request.endpoint not in _PROBES and request.blueprint != playground.blueprint.name:
            detail = "The token is missing or wrong. Send it as Authorization: Bearer TOKEN."
            raise Problem("unauthorized", detail)

    return check


def _problem_reply(problem: Problem) -> Response:
    reply = JsonReply(problem.to_json(), problem.status)
    reply.headers.update(problem.headers)
    return reply


def _not_found(error: NotFound) -> Response:
    return _problem_reply(Problem("not_found", "There is no such route. See /openapi.yaml."))


def _wrong_method(error: MethodNotAllowed) -> Response:
    allowed = ", ".join(sorted(error.valid_methods or ()))
    reply = _problem_reply(Problem("method_not_allowed", f"This route takes only {allowed}."))
    reply.headers["Allow"] = allowed
    return reply


def _crash(error: Exception) -> Response | HTTPException:
    """Flask would log the path and the exception's message, and either may hold a question."""
    if isinstance(error, HTTPException):
        return error
    log.error("A request failed.", exc_info=error)
    return _problem_reply(internal_error())
