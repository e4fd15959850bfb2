"""The REST service: a Flask app, and the gunicorn server that runs it."""

from qner.service.app import create_app
from qner.service.settings import Settings

__all__ = ["Settings", "create_app"]
