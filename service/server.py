"""Run an app under gunicorn, loaded once in the master so that the workers share its memory."""

import gc
import logging
import os
import socket
from collections.abc import Callable
from typing import Any
from wsgiref.types import WSGIApplication

from gunicorn import glogging
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from qner.errors import QnerError
from qner.service import logs, memory
from qner.service.app import Service
from qner.service.settings import Settings
from qner.service.worker import Worker

_BACKLOG = 2048


def run(app_factory: Callable[[], WSGIApplication], settings: Settings) -> None:
    """Serve any WSGI app until a signal stops it."""
    logs.configure()
    # The collector writes to every object that it visits, which would unshare their pages.
    # Models are loaded after the freeze, so that they can be freed once they are replaced.
    gc.freeze()
    app = app_factory()
    memory.release()
    Master(Server(app, _listen(settings), settings)).run()


def _listen(settings: Settings) -> int:
    """Gunicorn would try a taken port for five seconds, and then not say what to do."""
    host = settings.host.strip("[]")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, settings.port), family=family, backlog=_BACKLOG).detach()
    except OSError as error:
        raise QnerError(
            f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}. "
            "Choose another --host or --port."
        ) from error


class Logger(glogging.Logger):
    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers = logging.getLogger().handlers.copy()


class Server(BaseApplication):
    def __init__(self, app: WSGIApplication, listener: int, settings: Settings) -> None:
        self._app, self._listener, self.settings = app, listener, settings
        self.service: Service | None = getattr(app, "extensions", {}).get("qner")
        super().__init__()

    def load(self) -> WSGIApplication:
        return self._app

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._listener}",
            "backlog": _BACKLOG,
            "workers": self.settings.workers,
            "worker_class": Worker,
            "logger_class": Logger,
            "preload_app": True,
            "limit_request_line": 8190,
            "control_socket_disable": True,
            # The heartbeat is an unlinked file. Keep it in memory, which a read-only root allows.
            "worker_tmp_dir": "/dev/shm" if os.access("/dev/shm", os.W_OK) else None,
            # No header of a client's may change the route or the scheme.
            "forwarded_allow_ips": "",
        }
        if self.service:
            options |= {"pre_fork": _seat, "post_fork": _start, "child_exit": _vacate}
        for name, value in options.items():
            self.cfg.set(name, value)


class Master(Arbiter):
    def manage_workers(self) -> None:
        """Follow promotions here too, so that a new worker starts with the last good model."""
        if service := self.app.service:
            service.deployment.refresh()
        super().manage_workers()


def _seat(master: Master, worker: Worker) -> None:
    seats = master.app.service.metrics.board.seats
    taken = {other.seat for other in master.WORKERS.values()}
    worker.seat = min(set(range(1, seats)) - taken, default=seats - 1)


def _start(master: Master, worker: Worker) -> None:
    deployment, metrics = master.app.service
    metrics.board.sit(worker.seat)
    deployment.announce()
    deployment.watch()


def _vacate(master: Master, worker: Worker) -> None:
    master.app.service.metrics.board.post(None, worker.seat)
