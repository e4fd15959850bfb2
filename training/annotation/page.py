"""The page in which a person corrects a slice. It serves this machine's browser alone."""

import re
import threading
from itertools import pairwise
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, render_template, request
from markdown_it import MarkdownIt
from marshmallow import Schema, ValidationError, fields, validate
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from qner.entities import LABELS, Span
from qner.errors import QnerError
from qner.scoring import SUITABLE
from qner.tokens import word_offsets
from qner.training.annotation.project import Project, Question

HOST = "127.0.0.1"
GUIDELINES = Path(__file__).with_name("guidelines.md")
_SHOWN = ("open", "done", "skipped")
_LABELLED = re.compile(rf"\[([^\[\]]+) ({'|'.join(LABELS)})\]")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_OFFSET = fields.Integer(strict=True)


class Correction(Schema):
    # A tab can outlive its server, and must not label the next project that takes the port.
    text = fields.String(required=True)
    state = fields.String(required=True, validate=validate.OneOf(_SHOWN))
    spans = fields.List(
        fields.Tuple((_OFFSET, _OFFSET, fields.String(validate=validate.OneOf(LABELS)))),
        required=True,
    )


def create_app(project: Project) -> Flask:
    app = Flask(__name__)
    # A page whose own name was pointed at this machine still sends that name as its Host.
    app.config["TRUSTED_HOSTS"] = [HOST, "localhost"]
    # Training and plotting take turns. Their libraries load late, so that the page opens at once.
    heavy_work = threading.Lock()

    @app.before_request
    def refuse_other_pages() -> None:
        if request.method not in ("GET", "HEAD") and f"{request.origin}/" != request.host_url:
            abort(403, "Only the annotation page may change the project.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[dict[str, Any], int]:
        return {"detail": error.description}, error.code or 500

    @app.errorhandler(QnerError)
    def fail(error: QnerError) -> tuple[dict[str, Any], int]:
        return {"detail": str(error)}, 500

    @app.get("/")
    def index() -> str:
        name = project.folder.resolve().name
        return render_template("page.html", name=name, recipe=project.recipe, guide=_guidelines())

    @app.get("/work")
    def work() -> dict[str, Any]:
        return {
            "questions": [_describe(question) for question in project.questions(*_SHOWN)],
            "queued": project.counts()["queued"],
            "rounds": [point._asdict() for point in project.rounds()],
            "suitable": SUITABLE,
        }

    @app.put("/questions/<int(max=4294967295):id>")
    def correct(id: int) -> tuple[str, int]:
        try:
            correction = Correction().load(request.get_json())
        except ValidationError as error:
            abort(422, f"This is not a correction: {error.messages}")
        question, spans = project.question(id), [Span(*span) for span in correction["spans"]]
        if not question or question.text != correction["text"]:
            abort(409, "This tab shows another project's question. Reload the page.")
        edges = [0, *(edge for span in spans for edge in span[:2]), len(question.text)]
        if edges != sorted(edges) or any(start == end for start, end, _ in spans):
            abort(422, "Spans must lie in the text, in order, and neither overlap nor be empty.")
        project.correct({id: spans}, correction["state"])
        return "", 204

    @app.post("/rounds")
    def retrain() -> dict[str, Any]:
        with heavy_work:
            from qner.training.annotation.cycle import advance

            advance(project)
        return work()

    @app.get("/curve.png")
    def curve() -> Response:
        with heavy_work:
            from qner.training.annotation.curve import plot

            return Response(plot({"F": project.rounds()}), mimetype="image/png")

    return app


def create_server(project: Project, port: int) -> BaseWSGIServer:
    return make_server(HOST, port, create_app(project), threaded=True, request_handler=_Quiet)


class _Quiet(WSGIRequestHandler):
    def log_request(self, *_: object, **__: object) -> None:
        """A line for each keystroke would bury the page's address."""


def _describe(question: Question) -> dict[str, Any]:
    """The words are those that a model sees, cut wherever an imported span splits one."""
    offsets = word_offsets(question.text)
    cuts = {edge for span in question.spans for edge in span[:2]}
    words = [
        piece
        for start, end in zip(offsets[::2], offsets[1::2], strict=True)
        for piece in pairwise([start, *(i for i in range(start + 1, end) if i in cuts), end])
    ]
    return {**question._asdict(), "words": words}


def _guidelines() -> str:
    html = MarkdownIt("js-default").render(GUIDELINES.read_text("utf-8"))
    html = re.sub(r"(</?h)(\d)", lambda heading: f"{heading[1]}{int(heading[2]) + 1}", html)
    return _LABELLED.sub(r'<mark data-label="\2">\1</mark>', html)
