"""Read a request's body and query string, within limits, and write JSON replies."""

import codecs
from typing import Any
from urllib.parse import parse_qsl
from wsgiref.types import WSGIEnvironment

import orjson
from flask import Response
from gunicorn.http.errors import ParseException
from werkzeug.http import parse_options_header
from werkzeug.wsgi import get_content_length

from qner.service.concurrency import give_way
from qner.service.problems import Problem

_PIECE = 32 * 1024
# Python's own codecs are not charsets, and some take quadratic time or make lone surrogates.
_NOT_CHARSETS = {"idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape", "utf-7"}


def read_body(environ: WSGIEnvironment, limit: int) -> bytes:
    """Flask's own limit cuts a chunked body short in silence, so this reads one byte past ours."""
    if environ.get("HTTP_CONTENT_ENCODING", "identity").lower() != "identity":
        raise Problem("unsupported_encoding", "The body is compressed. Send it as it is.")
    length = get_content_length(environ)
    if length is None and not environ.get("wsgi.input_terminated"):
        return b""
    if length is None or length <= limit:
        body = _read(environ["wsgi.input"], limit + 1 if length is None else length)
        if body is None or len(body) < (length or 0):
            raise Problem(
                "incomplete_body", "The body broke off or came too slowly. Send it again."
            )
        if len(body) <= limit:
            return body
    raise Problem("body_too_large", f"The body is over {limit:,} bytes. Send it in parts.")


def _read(stream: Any, size: int) -> bytes | None:
    try:
        if size <= _PIECE:
            return stream.read(size)
        body = bytearray()
        while piece := stream.read(min(_PIECE, size - len(body))):
            body += piece
            give_way()
    except (OSError, ParseException):
        return None
    return bytes(body)


def content_type(header: str) -> tuple[str, str | None]:
    """The media type, and the charset if one is named."""
    if ";" not in header:
        return header.lower(), None
    media, parameters = parse_options_header(header)
    if charset := parameters.get("charset"):
        try:
            if codecs.lookup(charset).name in _NOT_CHARSETS:
                raise LookupError
            "a".encode(charset)
        except (LookupError, ValueError):
            detail = f"The charset {charset[:40]!r} is unknown. Use UTF-8."
            raise Problem("unsupported_encoding", detail) from None
    return media.lower(), charset or None


def body_to_text(body: bytes, charset: str | None) -> str:
    try:
        return body.decode(charset or "utf-8").removeprefix("\ufeff")
    except UnicodeError:
        raise Problem(
            "invalid_encoding",
            f"The body is not {charset or 'UTF-8'}. Send UTF-8, or name the charset in Content-Type.",
        ) from None


def text_to_json(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise Problem(
            "invalid_json",
            f"The body is not JSON: {error.msg} at line {error.lineno}, column {error.colno}. "
            'Send an object such as {"text": "..."}, or send /tag a question as text/plain.',
        ) from None


def read_query(environ: WSGIEnvironment) -> list[tuple[str, str]]:
    if not (query := environ.get("QUERY_STRING")):
        return []
    try:
        return parse_qsl(query.encode("latin-1").decode(), keep_blank_values=True, errors="strict")
    except UnicodeError:
        detail = "The query string is not UTF-8. Percent-encode its UTF-8 bytes."
        raise Problem("invalid_encoding", detail) from None


def json_reply(value: object) -> Response:
    body = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
    return Response(body, content_type="application/json")
