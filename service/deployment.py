"""The models and the names file that one process serves, kept in step with the disk."""

import gc
import hashlib
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from qner.artifacts import Artifact
from qner.errors import ArtifactError, QnerError, UnknownModelError
from qner.formats import parse_names
from qner.names import Names
from qner.service.concurrency import Gatherer, Lane
from qner.service.logs import log
from qner.service.metrics import Metrics
from qner.service.problems import Problem
from qner.service.settings import Settings
from qner.store import Store

# Checking a damaged artifact is costly, so it is tried again only after this many polls.
_RETRY_POLLS = 5


class Model:
    """A verified and warm artifact. A request keeps the one it began with, whatever is promoted."""

    def __init__(self, artifact: Artifact) -> None:
        self.name, self.version = artifact.name, artifact.version
        self.identity = {"name": self.name, "version": self.version}
        self.tagger = artifact.load()
        self.tagger.warm()
        self.gatherer = Gatherer(self.tagger)
        self.last_used = time.monotonic()

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


class NamesFile(NamedTuple):
    names: Names
    checksum: str


def identify(model: Model, file: NamesFile | None) -> dict[str, str]:
    """How a reply names what produced it."""
    return {**model.identity, "names": file.checksum} if file else model.identity


class Deployment:
    """Requests read `_models` and `names` with no lock, so both are replaced and never changed."""

    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self.store = Store(settings.models)
        self._settings, self._metrics = settings, metrics
        self._lane = Lane("model loads", 256)
        self._lock = threading.Lock()
        self._damaged: dict[str, tuple[float, str]] = {}
        self._faults: dict[tuple[str, str], str] = {}
        self._models = {settings.model: Model(self.store.resolve(settings.model))}
        self.names: NamesFile | None = None
        self._names_stamp: object = None
        if settings.names:
            self._renew_names(settings.names)
        self.announce()

    def model(self, reference: str | None = None) -> Model:
        """The model that a request means. The first to ask for one waits while it loads."""
        wanted = reference or self._settings.model
        model = self._models.get(wanted) or self._lane.run(lambda: self._admit(wanted))
        model.last_used = time.monotonic()
        return model

    def refresh(self) -> None:
        """Take up promotions, rollbacks and a changed names file. What fails is left as it was."""
        with self._lock:
            before = set(self._models.values())
            for reference in self._models:
                self._attempt("model", reference, self._renew_model)
            if self._settings.names:
                self._attempt("names", str(self._settings.names), self._renew_names)
            self.announce()
            if before != set(self._models.values()):
                del before
                gc.collect()  # A tagger refers to itself, so counting references never frees it.

    def watch(self) -> None:
        """Refresh in a thread for as long as the process lives."""

        def poll() -> None:
            while True:
                time.sleep(self._settings.reload_seconds)
                self.refresh()

        threading.Thread(target=poll, name="reloads", daemon=True).start()

    def announce(self) -> None:
        live = [
            (model.name, model.version)
            for reference, model in self._models.items()
            if "@" not in reference or reference == self._settings.model
        ]
        failing = [kind for kind, what in self._faults if kind == "names" or what in self._models]
        names = self.names and self.names.checksum
        self._metrics.board.post({"models": live, "names": names, "failing": failing})

    def _admit(self, reference: str) -> Model:
        with self._lock:
            try:
                model = self._load(self.store.resolve(reference))
            except UnknownModelError as error:
                raise Problem("unknown_model", str(error)) from None
            except (ArtifactError, OSError) as error:
                self._report("model", reference, error)
                detail = str(error) if isinstance(error, QnerError) else "A model cannot be read."
                raise Problem("model_unavailable", detail) from None
            self._faults.pop(("model", reference), None)
            default, models = self._settings.model, {**self._models, reference: model}
            spare = sorted(models.keys() - {default, reference}, key=lambda r: models[r].last_used)
            for unused in spare[: max(0, len(models) - self._settings.max_models)]:
                del models[unused]
            self._models = models
            self.announce()
            gc.collect()
            return model

    def _load(self, artifact: Artifact) -> Model:
        for model in self._models.values():
            if str(model) == str(artifact):
                return model
        until, fault = self._damaged.get(str(artifact), (0.0, ""))
        if time.monotonic() >= until:
            try:
                return Model(artifact)
            except ArtifactError as error:
                fault = str(error)
            except Exception:
                log.exception("Model %s failed as it was opened.", artifact)
                fault = f"Model {artifact} cannot be opened. Use another version."
            until = time.monotonic() + _RETRY_POLLS * self._settings.reload_seconds
            self._damaged[str(artifact)] = until, fault
        raise ArtifactError(fault)

    def _renew_model(self, reference: str) -> object:
        try:
            model = self._load(self.store.resolve(reference))
        except UnknownModelError:
            if reference == self._settings.model:
                raise
            self._models = {key: kept for key, kept in self._models.items() if key != reference}
            return None
        if model is self._models[reference]:
            return None
        self._models = {**self._models, reference: model}
        return model

    def _renew_names(self, file: str | Path) -> object:
        path = Path(file)
        status = path.stat()
        stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if stamp == self._names_stamp:
            return None
        data, before = path.read_bytes(), self.names
        checksum = hashlib.sha256(data).hexdigest()[:12]
        if not before or checksum != before.checksum:
            self.names = NamesFile(Names(parse_names(data, source=path.name)), checksum)
        self._names_stamp = stamp
        return None if self.names is before else checksum

    def _attempt(self, kind: str, what: str, renew: Callable[[str], object]) -> None:
        try:
            new = renew(what)
        except Exception as error:
            self._report(kind, what, error)
            return
        self._faults.pop((kind, what), None)
        if new:
            self._metrics.count_reload(kind, failed=False)
            log.info("Reloaded %s.", what, extra={"fields": {"kind": kind, "now": str(new)}})

    def _report(self, kind: str, what: str, error: Exception) -> None:
        """Each fault is logged and counted once, however long it lasts."""
        if self._faults.get((kind, what)) != str(error):
            self._faults[kind, what] = str(error)
            self._metrics.count_reload(kind, failed=True)
            log.error("Could not load %s: %s", what, error, extra={"fields": {"kind": kind}})
