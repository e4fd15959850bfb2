"""/evaluate."""

from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIEnvironment

import orjson
from flask import Response, request
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.http import parse_options_header
from werkzeug.sansio import multipart

from qner.errors import DataError
from qner.evaluation import evaluate
from qner.formats import Reading, TooManyExamplesError, parse_examples, rows_to_examples
from qner.service import bodies, memory, schemas
from qner.service.concurrency import Lane, Places
from qner.service.deployment import Deployment
from qner.service.problems import Problem
from qner.service.settings import Settings

# More may arrive than are taken, so that a slow upload does not keep the others out.
_UPLOADS_A_PLACE = 8
_LARGE_BYTES = 1024**2
_UPLOAD = "Upload one file, as in curl -F file=@golden.jsonl, and put options in the query string."


class Evaluating:
    def __init__(self, settings: Settings, deployment: Deployment) -> None:
        self._settings, self._deployment = settings, deployment
        self._schema = schemas.evaluation_schema(settings)
        self._lane = Lane("evaluations", settings.max_evaluations)
        self._uploads = Places("uploads", _UPLOADS_A_PLACE * settings.max_evaluations)

    def evaluate(self) -> Response:
        environ = request.environ
        self._lane.places.check()
        with self._uploads:
            body = bodies.read_body(environ, self._settings.max_golden_bytes)

        def job() -> Response:
            try:
                return self._evaluate(environ, body)
            finally:
                if len(body) > _LARGE_BYTES:
                    memory.release()

        return self._lane.run(job)

    def _evaluate(self, environ: WSGIEnvironment, body: bytes) -> Response:
        header = environ.get("CONTENT_TYPE", "")
        media, charset = bodies.content_type(header)
        source, wrapper = "The body", {}
        if media == "multipart/form-data":
            body, source, charset = _upload(header, body)
        else:
            wrapper = _wrapper(body, charset)
        asked = self._schema.read(wrapper, bodies.read_query(environ))
        model = self._deployment.model(asked.get("model"))
        try:
            if wrapper:
                reading = rows_to_examples(wrapper, source=source)
            else:
                format, limit = asked.get("format"), self._settings.max_examples
                reading = parse_examples(
                    body, source=source, format=format, encoding=charset, limit=limit
                )
        except TooManyExamplesError as error:
            raise Problem("too_many_items", str(error)) from None
        except DataError as error:
            raise Problem("invalid_golden_set", str(error)) from None
        self._check_lengths(reading, source)
        options = {name: asked[name] for name in ("alpha", "max_errors") if name in asked}
        return bodies.JsonReply(evaluate(model.tagger, reading, **options))

    def _check_lengths(self, reading: Reading, source: str) -> None:
        limit = self._settings.max_characters
        for (text, _), place in zip(reading.examples, reading.places, strict=True):
            if len(text) > limit:
                detail = f"{source}, {place}: Has {len(text):,} characters. Send at most {limit:,}."
                raise Problem("question_too_long", detail)


def _wrapper(body: bytes, charset: str | None) -> dict[str, Any]:
    """The object around `examples`, if that is what the body is. Anything else is a file."""
    with suppress(Problem, orjson.JSONDecodeError):
        value = orjson.loads(bodies.body_to_text(body, charset))
        if isinstance(value, dict) and "examples" in value and "text" not in value:
            return value
    return {}


def _upload(header: str, body: bytes) -> tuple[bytes, str, str | None]:
    """The uploaded file's bytes, name and charset. It never touches the disk."""
    boundary = parse_options_header(header)[1].get("boundary", "")
    parts, pieces = [], []
    try:
        decoder = multipart.MultipartDecoder(boundary.encode("ascii"), max_parts=1)
        decoder.receive_data(body)
        decoder.receive_data(None)
        while not isinstance(event := decoder.next_event(), multipart.Epilogue):
            if isinstance(event, multipart.Data):
                pieces.append(event.data)
            elif isinstance(event, multipart.File | multipart.Field):
                parts.append(event)
        [part] = parts
    except RequestEntityTooLarge:
        raise Problem("invalid_golden_set", f"The form has several parts. {_UPLOAD}") from None
    except ValueError:
        raise Problem("invalid_golden_set", f"The form is empty or broken. {_UPLOAD}") from None
    _, charset = bodies.content_type(part.headers.get("Content-Type", ""))
    return b"".join(pieces), getattr(part, "filename", "")[-100:] or "The upload", charset
