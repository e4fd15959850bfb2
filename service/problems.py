"""Errors as RFC 9457 problems. Clients may rely on a `code`, and not on a `detail`."""

from http import HTTPStatus
from typing import Any

CONTENT_TYPE = "application/problem+json"
STATUSES = {
    "invalid_http": 400,
    "invalid_json": 400,
    "invalid_encoding": 400,
    "incomplete_body": 400,
    "unauthorized": 401,
    "not_found": 404,
    "unknown_model": 404,
    "method_not_allowed": 405,
    "body_too_large": 413,
    "url_too_long": 414,
    "unsupported_encoding": 415,
    "missing_field": 422,
    "unknown_field": 422,
    "invalid_field": 422,
    "blank_question": 422,
    "question_too_long": 422,
    "too_many_items": 422,
    "invalid_golden_set": 422,
    "busy": 429,
    "headers_too_large": 431,
    "internal_error": 500,
    "model_unavailable": 503,
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "2"},
    503: {"Retry-After": "5"},
}


class Problem(Exception):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code, self.detail, self.status = code, detail, STATUSES[code]

    @property
    def headers(self) -> dict[str, str]:
        return {"Content-Type": CONTENT_TYPE, **_HEADERS.get(self.status, {})}

    def to_json(self) -> dict[str, Any]:
        return {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "code": self.code,
            "detail": self.detail,
        }


def internal_error() -> Problem:
    return Problem("internal_error", "The service failed. Its log has the cause, by X-Request-ID.")
