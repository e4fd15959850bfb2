"""The models and the names file that one process serves, kept in step with the disk."""

import threading
import time
import weakref
from collections.abc import Callable
from functools import partial

from qner.artifacts import Artifact
from qner.errors import ArtifactError, UnknownModelError
from qner.service import memory
from qner.service.concurrency import Gatherer, Lane
from qner.service.logs import log
from qner.service.metrics import Metrics
from qner.service.names import Edition, NamesFile
from qner.service.problems import Problem
from qner.service.settings import Settings
from qner.store import Store

# Checking a damaged artifact is costly, so it is tried again only after this many polls.
_RETRY_POLLS = 5


class Model:
    """A verified and warm artifact. A request keeps the one it began with, whatever is promoted."""

    def __init__(self, artifact: Artifact) -> None:
        self.name, self.version = artifact.name, artifact.version
        self.tagger = artifact.load()
        self.tagger.warm()
        self.gatherer = Gatherer(self.tagger)
        self.last_used = time.monotonic()

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"

    def identify(self, names: Edition | None = None) -> dict[str, str]:
        """How a reply says what produced it."""
        identity = {"name": self.name, "version": self.version}
        return {**identity, "names": names.checksum} if names else identity


class Deployment:
    """Requests read `_models` with no lock, so it is replaced and never changed."""

    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self.store = Store(settings.models)
        self._settings, self._metrics = settings, metrics
        self._lane = Lane("model loads", 256)
        self._lock = threading.Lock()
        self._damaged: dict[str, tuple[float, str]] = {}
        self._faults: dict[tuple[str, str], str] = {}
        self._sweeps = 0
        self._names = NamesFile(settings.names) if settings.names else None
        self._models: dict[str, Model] = {}
        self._models = {settings.model: self._load(settings.model)}
        self.announce()

    @property
    def names(self) -> Edition | None:
        return self._names.edition if self._names else None

    def model(self, reference: str | None = None) -> Model:
        """The model that a request means. The first to ask for one waits while it loads."""
        wanted = reference or self._settings.model
        model = self._models.get(wanted) or self._lane.run(partial(self._admit, wanted))
        model.last_used = time.monotonic()
        return model

    def refresh(self) -> None:
        """Take up promotions, rollbacks and a changed names file. What fails is left as it was."""
        with self._lock:
            for reference in list(self._models):
                self._attempt("model", reference, partial(self._renew, reference))
            if self._names:
                self._attempt("names", self._names.path.name, self._names.renew)
            self._settle()

    def watch(self) -> None:
        """Refresh in a thread for as long as the process lives."""

        def poll() -> None:
            while True:
                time.sleep(self._settings.reload_seconds)
                self.refresh()

        threading.Thread(target=poll, name="reloads", daemon=True).start()

    def announce(self) -> None:
        """Tell the other workers, for their `/metrics`, what this one is serving."""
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
                model = self._load(reference)
            except UnknownModelError as error:
                raise Problem("unknown_model", str(error)) from None
            except ArtifactError as error:
                self._report("model", reference, error)
                raise Problem("model_unavailable", str(error)) from None
            except OSError as error:
                self._report("model", "the store", error)
                raise Problem("model_unavailable", "The models cannot be read.") from None
            self._faults.pop(("model", reference), None)
            models = {**self._models, reference: model}
            if len(models) > self._settings.max_models:
                spare = models.keys() - {self._settings.model, reference} or {reference}
                del models[min(spare, key=lambda spared: models[spared].last_used)]
            self._models = models
            self._settle()
            return model

    def _renew(self, reference: str) -> str | None:
        try:
            model = self._load(reference)
        except UnknownModelError:
            if reference == self._settings.model:
                raise
            self._models = {key: kept for key, kept in self._models.items() if key != reference}
            return None
        if model is self._models[reference]:
            return None
        self._models = {**self._models, reference: model}
        return model.version

    def _load(self, reference: str) -> Model:
        artifact = self.store.resolve(reference)
        for model in self._models.values():
            if str(model) == str(artifact):
                return model
        until, fault = self._damaged.get(str(artifact), (0.0, ""))
        if time.monotonic() < until:
            raise ArtifactError(fault)
        try:
            model = Model(artifact)
        except ArtifactError as error:
            fault = str(error)
        except Exception:
            log.exception("Model %s failed as it was opened.", artifact)
            fault = f"Model {artifact} cannot be opened. Use another version."
        else:
            weakref.finalize(model.tagger, self._owe_sweeps)
            return model
        until = time.monotonic() + _RETRY_POLLS * self._settings.reload_seconds
        self._damaged[str(artifact)] = until, fault
        raise ArtifactError(fault)

    def _owe_sweeps(self) -> None:
        self._sweeps = 2  # The first may come while another thread is still letting go.

    def _settle(self) -> None:
        self.announce()
        if self._sweeps:
            self._sweeps -= 1
            memory.release()

    def _attempt(self, kind: str, what: str, renew: Callable[[], str | None]) -> None:
        try:
            version = renew()
        except Exception as error:
            self._report(kind, what, error)
            return
        self._faults.pop((kind, what), None)
        if version:
            self._metrics.count_reload(kind, failed=False)
            log.info("Reloaded %s.", what, extra={"fields": {"kind": kind, "version": version}})

    def _report(self, kind: str, what: str, error: Exception) -> None:
        """Each fault is logged and counted once, however long it lasts."""
        fault = (isinstance(error, OSError) and error.strerror) or str(error)
        if self._faults.get((kind, what)) != fault:
            self._faults[kind, what] = fault
            self._metrics.count_reload(kind, failed=True)
            log.error("Could not load %s: %s", what, fault, extra={"fields": {"kind": kind}})
