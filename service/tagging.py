"""/tag and /tag/batch."""

from typing import Any
from wsgiref.types import WSGIEnvironment

from flask import Response, request
from marshmallow import ValidationError

from qner.entities import LABELS
from qner.replies import Options, entities_to_reply
from qner.service import bodies, schemas
from qner.service.concurrency import Lane
from qner.service.deployment import Deployment, Model
from qner.service.metrics import Metrics
from qner.service.settings import Settings

# A request of up to this many bytes is quick enough to answer on the event loop.
_QUICK_BYTES = 1024
_PLACES = 64


class Tagging:
    def __init__(self, settings: Settings, deployment: Deployment, metrics: Metrics) -> None:
        self._deployment, self._metrics = deployment, metrics
        self._limit = settings.max_body_bytes
        self._one, self._many = schemas.tag_schema(settings), schemas.batch_schema(settings)
        self._question = self._one.fields["text"]
        self._long, self._batches = Lane("long requests", _PLACES), Lane("batches", _PLACES)

    def tag(self) -> Response:
        environ = request.environ
        posted = environ["REQUEST_METHOD"] == "POST"
        body = bodies.read_body(environ, self._limit) if posted else None
        if len(body or b"") + len(environ.get("QUERY_STRING", "")) <= _QUICK_BYTES:
            return self._tag(environ, body)
        return self._long.run(lambda: self._tag(environ, body))

    def batch(self) -> Response:
        environ = request.environ
        body = bodies.read_body(environ, self._limit)
        return self._batches.run(lambda: self._batch(environ, body))

    def _tag(self, environ: WSGIEnvironment, body: bytes | None) -> Response:
        data: Any = {}
        query = bodies.read_query(environ)
        if body is not None and (body or not query):
            media, charset = bodies.content_type(environ.get("CONTENT_TYPE", ""))
            text = bodies.body_to_text(body, charset)
            data = {"text": text} if media == "text/plain" else bodies.text_to_json(text)
        asked = self._one.read(data, query)
        model, options, source = self._choose(asked)
        text = asked["text"]
        entities = model.gatherer.tag(text)
        self._metrics.count_questions([text], [entities])
        reply = entities_to_reply(text, options.select(text, entities), options.offsets)
        reply["model"] = source
        return bodies.JsonReply(reply)

    def _batch(self, environ: WSGIEnvironment, body: bytes) -> Response:
        _, charset = bodies.content_type(environ.get("CONTENT_TYPE", ""))
        data = bodies.text_to_json(bodies.body_to_text(body, charset))
        asked = self._many.read(data, bodies.read_query(environ))
        model, options, source = self._choose(asked)
        texts, errors = [], []
        for i, item in enumerate(asked["texts"]):
            try:
                texts.append(self._question.deserialize(item))
            except ValidationError as error:
                errors.append((i, schemas.messages_to_problem(error.messages, f"texts[{i}]")))
        found = model.tagger.tag_batch(texts)
        self._metrics.count_questions(texts, found)
        results = [
            entities_to_reply(text, options.select(text, entities), options.offsets)
            for text, entities in zip(texts, found, strict=True)
        ]
        for i, problem in errors:
            results.insert(i, {"error": problem.to_json()})
        return bodies.JsonReply({"results": results, "model": source})

    def _choose(self, asked: dict[str, Any]) -> tuple[Model, Options, dict[str, str]]:
        """The model and options for a request, and how its reply is to name them."""
        model, file = self._deployment.model(asked.get("model")), self._deployment.names
        names = (asked["names"],) if "names" in asked else ()
        options = Options(
            (file.names, *names) if file else names,
            asked.get("min_score", 0.0),
            frozenset(asked["labels"]) if "labels" in asked else LABELS,
            asked.get("offsets", "codepoint"),
        )
        return model, options, model.identify(file)
