"""Start a real `qner serve` on a free port of the loopback interface."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families


def eventually(check, seconds=60):
    """Wait until `check()` gives something true, and return it."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.02)
    return result


def metric(text, name, /, **labels):
    """The sum of the samples of `name` that have these labels."""
    return sum(
        sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


@dataclass
class Server:
    process: subprocess.Popen
    log_file: Path
    port: int = 0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return self.log_file.read_text()

    @property
    def workers(self):
        """The process ids of the workers that are alive."""
        booted = map(int, re.findall(r"Booting worker with pid: (\d+)", self.log))
        return [pid for pid in booted if _is_alive(pid)]

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def request(self, method, path, body=None, headers=()):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            data = json.dumps(body) if isinstance(body, dict) else body
            connection.request(method, path, data, dict(headers))
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read().decode())

    def get(self, path, headers=()):
        return self.request("GET", path, None, headers)

    def post(self, path, body, headers=()):
        """A dict is sent as JSON, and an iterator of bytes in chunks."""
        return self.request("POST", path, body, headers)

    def metric(self, name, /, **labels):
        return metric(self.get("/metrics").text, name, **labels)


@contextmanager
def serve(*args, env=(), cwd=None):
    """Yield a `Server` that is ready. It has one worker unless `args` or `env` ask for more."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("QNER_")}
    given = {name: str(value) for name, value in dict(env).items()}
    with tempfile.TemporaryDirectory() as folder:
        log_file = Path(folder, "log")
        with log_file.open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "qner", "serve", *map(str, args)],
                env={**inherited, "QNER_PORT": "0", "QNER_WORKERS": "1", **given},
                cwd=cwd or folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        server = Server(process, log_file)

        def listening():
            assert process.poll() is None, server.log
            return re.search(r"Listening at: \S+:(\d+)", server.log)

        try:
            server.port = int(eventually(listening)[1])
            assert server.get("/readyz").status == 200
            yield server
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _is_alive(pid):
    with suppress(ProcessLookupError):
        os.kill(pid, 0)
        return True
    return False


def add_version(store, name, tagger):
    """Store `tagger` as a new version of `name`, and return its artifact."""
    return store.add(name, tagger, facts={"technique": "crf"}, card=f"# {name}\n")


def damage(artifact):
    """Cut its largest array short. The file is a new one, as it would be after a bad copy."""
    path = max(artifact.folder.glob("*.npy"), key=lambda path: path.stat().st_size)
    content = path.read_bytes()
    path.unlink()
    path.write_bytes(content[: len(content) // 2])
    return path, content
