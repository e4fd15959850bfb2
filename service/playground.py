"""The page at `/`. It is static, so it needs no token, and it calls the API as any client does."""

from pathlib import Path

from flask import Blueprint, Response, abort, send_file

from qner import report

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_STATIC = Path(__file__).parent / "static"
_ASSETS = {file.name: file for folder in (report.STATIC, _STATIC) for file in folder.iterdir()}

blueprint = Blueprint("playground", __name__)


@blueprint.get("/")
def page() -> Response:
    return send_file(_STATIC / "index.html")


@blueprint.get("/assets/<name>")
def asset(name: str) -> Response:
    return send_file(_ASSETS.get(name) or abort(404))


@blueprint.after_request
def protect(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response
