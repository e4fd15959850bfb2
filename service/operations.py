"""The routes for those who run the service: probes, models, metrics and the API's description."""

from pathlib import Path
from typing import Any

from flask import Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from qner.artifacts import Artifact
from qner.errors import QnerError
from qner.service.bodies import JsonReply
from qner.service.concurrency import Lane
from qner.service.deployment import Deployment
from qner.service.metrics import Metrics

OPENAPI = Path(__file__).with_name("openapi.yaml")
_FACTS = ("created", "technique", "golden")


class Operations:
    def __init__(self, deployment: Deployment, metrics: Metrics) -> None:
        self._deployment, self._metrics = deployment, metrics
        self._lane = Lane("listings", 64)

    def healthz(self) -> Response:
        return JsonReply({"status": "alive"})

    def readyz(self) -> Response:
        """A worker has a warm model before it listens, and gives it up only for another."""
        return JsonReply({"status": "ready", "model": self._default()})

    def models(self) -> Response:
        return JsonReply({"default": self._default(), "models": self._lane.run(self._list)})

    def metrics(self) -> Response:
        return Response(generate_latest(self._metrics), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    def openapi(self) -> Response:
        return Response(OPENAPI.read_bytes(), content_type="application/yaml")

    def _default(self) -> dict[str, str]:
        return self._deployment.model().identify(self._deployment.names)

    def _list(self) -> list[dict[str, Any]]:
        store = self._deployment.store
        return [
            {
                "name": name,
                "version": store.live(name),
                "versions": [_describe(artifact) for artifact in store.versions(name).values()],
            }
            for name in store.names()
        ]


def _describe(artifact: Artifact) -> dict[str, Any]:
    try:
        facts = {key: artifact.manifest[key] for key in _FACTS if key in artifact.manifest}
        return {"version": artifact.version, **facts, "card": artifact.card}
    except QnerError as error:
        return {"version": artifact.version, "error": str(error)}
