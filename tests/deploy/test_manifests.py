"""What the compose files and the Kubernetes manifests must agree on with the service."""

import re

import pytest
import yaml

from benchmarks.faults.stack import DEPLOY
from qner.cli import serve

COMPOSE = [DEPLOY.parent / "docker-compose.yml", DEPLOY / "docker-compose.yml"]
DEPLOYMENT = DEPLOY / "kubernetes/deployment.yaml"


@pytest.mark.parametrize("file", COMPOSE)
def test_compose_publishes_on_loopback_and_mounts_what_exists(file):
    services = yaml.safe_load(file.read_text())["services"].values()
    ports = [port for service in services for port in service.get("ports", ())]
    mounts = [volume.split(":")[0] for service in services for volume in service["volumes"]]
    assert {port.split(":")[0] for port in ports} == {"127.0.0.1"}
    assert all((file.parent / mount).exists() for mount in mounts if mount.startswith("."))


@pytest.mark.parametrize("file", [*COMPOSE, DEPLOYMENT, DEPLOY.parent / "Dockerfile"])
def test_every_variable_is_a_setting(file):
    used = set(re.findall(r"QNER_\w+", file.read_text()))
    assert used and used <= {option.envvar for option in serve.command.params}


def test_kubernetes_does_not_overwrite_the_port():
    """It would set QNER_PORT for the Service named qner."""
    pod = yaml.safe_load(DEPLOYMENT.read_text())["spec"]["template"]["spec"]
    assert pod["enableServiceLinks"] is False
