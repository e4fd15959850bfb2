"""Read a request's body and query string, within limits, and write JSON replies."""

from encodings import aliases, normalize_encoding
from typing import Any
from urllib.parse import parse_qsl
from wsgiref.types import StartResponse, WSGIEnvironment

import orjson
from flask import Response
from gunicorn.http.errors import ParseException
from werkzeug.http import parse_options_header
from werkzeug.wsgi import get_content_length

from qner.service.concurrency import give_way
from qner.service.problems import Problem

_PIECE = 32 * 1024
# Some of Python's codecs are not charsets: they take quadratic time, or make lone surrogates.
_CHARSETS = {
    name
    for alias, codec in aliases.aliases.items()
    if not codec.endswith("_codec") and codec not in ("mbcs", "rot_13", "utf_7")
    for name in (alias, codec)
}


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
    charset = parameters.get("charset")
    if charset and not (charset.isascii() and normalize_encoding(charset.lower()) in _CHARSETS):
        detail = f"The charset {charset[:40]!r} is not supported. Use UTF-8."
        raise Problem("unsupported_encoding", detail)
    return media.lower(), charset or None


def body_to_text(body: bytes, charset: str | None) -> str:
    try:
        return body.decode(charset or "utf-8").removeprefix("\ufeff")
    except (LookupError, ValueError):
        detail = f"The body is not {charset or 'UTF-8'}. Name its charset in Content-Type."
        raise Problem("invalid_encoding", detail) from None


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


class JsonReply(Response):
    default_mimetype = None

    def __init__(self, value: object, status: int = 200) -> None:
        body = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
        super().__init__([body], status)
        self.headers.add("Content-Type", "application/json")
        self.headers.add("Content-Length", len(body))

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Any:
        """Werkzeug's own also sees to redirects and streams, at a third of the cost of tagging."""
        start_response(self.status, self.headers.to_wsgi_list())
        return [] if environ["REQUEST_METHOD"] == "HEAD" else self.response
