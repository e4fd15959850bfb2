"""nginx and Prometheus on loopback, from deploy/ with only addresses and periods changed."""

import json
import shutil
import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import yaml

from benchmarks.faults import wait_for
from benchmarks.servers import HOST, Server, free_port

DEPLOY = Path(__file__).parents[2] / "deploy"


@contextmanager
def _running(command: Sequence[object], port: int, log: Path) -> Iterator[Server]:
    def listens() -> bool:
        if process.poll() is not None:
            raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
        with socket.socket() as probe:
            return probe.connect_ex((HOST, port)) == 0

    with (
        log.open("ab") as output,
        subprocess.Popen(list(map(str, command)), stdout=output, stderr=output) as process,
    ):
        try:
            wait_for(listens, str(command[0]))
            yield Server(process, port, 0)
        finally:
            process.terminate()


@contextmanager
def nginx(folder: Path, replicas: Sequence[int]) -> Iterator[Server]:
    """A proxy for the replicas at these ports. All that it logs is in `folder / "nginx.log"`."""
    port, config = free_port(), folder / "nginx.conf"
    shipped = (DEPLOY / "nginx/nginx.conf").read_text()
    before, after = shipped.split("listen 8080;")
    config.write_text(f"{before}listen {HOST}:{port};{after}")
    lines = (f"server {HOST}:{replica} max_fails=0;\n" for replica in replicas)
    (folder / "replicas.conf").write_text("".join(lines))
    # Under root, its workers would become nobody, who cannot write in this folder.
    user = f"user {folder.owner()} {folder.group()};"
    command = ["nginx", "-p", folder, "-e", "stderr", "-c", config, "-g", user]
    with _running(command, port, folder / "nginx.log") as proxy:
        yield proxy


def nginx_requests(folder: Path) -> list[dict[str, Any]]:
    lines = (folder / "nginx.log").read_text().splitlines()
    return [json.loads(line) for line in lines if line.startswith("{")]


@contextmanager
def prometheus(folder: Path, replica: int, token: str = "") -> Iterator[Server]:
    config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    config["global"] = dict.fromkeys(config["global"], "1s")
    [job] = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [f"{HOST}:{replica}"]}]
    job["authorization"]["credentials_file"] = "token"
    (folder / "token").write_text(token)
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    shutil.copy(DEPLOY / "prometheus/alerts.yml", folder)
    port = free_port()
    command = [
        "prometheus",
        f"--config.file={folder / 'prometheus.yml'}",
        f"--storage.tsdb.path={folder / 'data'}",
        f"--web.listen-address={HOST}:{port}",
    ]
    with _running(command, port, folder / "prometheus.log") as server:
        yield server


def has_data(server: Server, query: str) -> bool:
    """Whether Prometheus gives a number for the query. It gives none while it starts."""
    with suppress(HTTPException):
        reply = json.loads(server.request(f"/api/v1/query?{urlencode({'query': query})}"))
        return any(series["value"][1] != "NaN" for series in reply["data"]["result"])
    return False


def dashboard_queries() -> list[str]:
    panels = json.loads((DEPLOY / "grafana/dashboards/qner.json").read_text())["panels"]
    queries = (target["expr"] for panel in panels for target in panel["targets"])
    return [query.replace("$__rate_interval", "1m") for query in queries]


def promtool(*args: object, input: bytes = b"") -> str:
    """What promtool objects to, which is nothing if it passes."""
    run = subprocess.run(["promtool", *map(str, args)], input=input, capture_output=True)
    return f"promtool {args[0]}: {(run.stdout + run.stderr).decode()}" if run.returncode else ""
