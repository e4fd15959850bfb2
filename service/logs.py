"""One JSON object a line, on standard error, and never a word of a question."""

import logging
import os
import select
import sys
import traceback
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from random import getrandbits
from typing import Any

import orjson

from qner.service.concurrency import after_this_turn, on_loop

log = logging.getLogger("qner")
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z


def new_request_id() -> str:
    return f"{getrandbits(128):032x}"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage().encode(errors="replace").decode(),
            "pid": record.process,
            **getattr(record, "fields", {}),
        }
        if request_id.get():
            line["request_id"] = request_id.get()
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message may quote the question, so only its kind and place are kept.
            line["error"] = type(error).__name__
            line["traceback"] = [
                f"{frame.filename}:{frame.lineno} in {frame.name}"
                for frame in traceback.extract_tb(error.__traceback__)
            ]
        return orjson.dumps(line, option=orjson.OPT_UTC_Z).decode()


def configure() -> None:
    """Send all of this process's logs and warnings through `JsonFormatter`."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    logging.captureWarnings(True)


class AccessLog:
    """A line for each request. It skips `logging`, whose records are slow to make."""

    def __init__(self) -> None:
        self._lines = bytearray()

    def write(self, id: str, method: str, route: str, status: int, seconds: float) -> None:
        fields = {
            "time": datetime.now(UTC),
            "level": "info",
            "message": "request",
            "request_id": id,
            "method": method,
            "route": route,
            "status": status,
            "ms": int(seconds * 1e6) / 1e3,
        }
        line = orjson.dumps(fields, option=_OPTIONS)
        if not on_loop():
            _emit(line)
            return
        if not self._lines:
            after_this_turn(self._flush)
        elif len(self._lines) + len(line) > select.PIPE_BUF:
            # A longer write to a pipe could be mixed with another worker's.
            self._flush()
        self._lines += line

    def _flush(self) -> None:
        _emit(self._lines)
        self._lines.clear()


def _emit(lines: bytes | bytearray) -> None:
    with suppress(OSError):  # A full disk is no reason to stop answering.
        os.write(2, lines)
