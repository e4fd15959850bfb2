"""The shipped nginx.conf, under real nginx."""

import json
import shutil

import pytest
from serving import Server, eventually, serve

from benchmarks.faults import stack
from benchmarks.faults.clients import Upload
from benchmarks.servers import free_port
from qner.service import Settings
from qner.service.problems import CONTENT_TYPE, STATUSES
from qner.store import Store

pytestmark = pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not on PATH")


@pytest.fixture(scope="module")
def replica(tmp_path_factory, tiny):
    store = Store(tmp_path_factory.mktemp("proxy"))
    store.add("tiny", tiny, facts={}, card="")
    with serve("--models", store.root, "--model", "tiny") as server:
        yield server


@pytest.fixture
def proxy(request, replica, tmp_path):
    """It has a dead replica, which it tries first, and unless told otherwise a live one."""
    live = [replica.port] if getattr(request, "param", True) else []
    with stack.nginx(tmp_path, [free_port(), *live]) as nginx:
        yield Server(nginx.process, tmp_path / "nginx.log", nginx.port)


def logged(proxy, count):
    folder = proxy.log_file.parent
    eventually(lambda: len(stack.nginx_requests(folder)) >= count)
    return stack.nginx_requests(folder)


def assert_problem(reply, code):
    assert (reply.json["code"], reply.headers["Content-Type"]) == (code, CONTENT_TYPE)
    assert reply.status == reply.json["status"] == STATUSES[code]


def test_a_post_goes_on_to_another_replica(proxy):
    reply = proxy.post("/tag", {"text": "is oslo cold"}, {"X-Request-ID": "abc"})
    assert reply.json["text"] == "is oslo cold"
    [line] = logged(proxy, 1)
    assert (line["route"], line["replica_statuses"]) == ("/tag", "502, 200")
    assert line["request_id"].endswith("abc")


def test_no_question_reaches_its_logs(proxy):
    paths = ["/tag?text=zorbex", "/zorbex", "/tag%3Ftext=zorbex", "/tag?text=" + "zorbex" * 2000]
    for path in paths:
        proxy.get(path, {"Referer": "/tag?text=zorbex"})
    proxy.post("/tag?text=zorbex", b" " * (Settings.max_body_bytes + 1))
    assert {line["status"] for line in logged(proxy, 5)} == {"200", "404", "413", "414"}
    assert "zorbex" not in proxy.log


@pytest.mark.parametrize(
    ("path", "limit"),
    [("/tag", Settings.max_body_bytes), ("/evaluate", Settings.max_golden_bytes)],
)
def test_its_limits_are_the_services(proxy, path, limit):
    row = {"text": "is oslo cold"} | ({"entities": []} if path == "/evaluate" else {})
    body = json.dumps(row).encode().ljust(limit)
    assert proxy.post(path, body).status == 200
    assert_problem(proxy.post(path, body + b" "), "body_too_large")
    assert [line["replicas"] for line in logged(proxy, 2) if line["status"] == "413"] == [""]


def test_a_slow_client_never_reaches_a_replica(proxy):
    upload = Upload(proxy.port, "/tag", b'{"text": "is oslo cold"}')
    assert proxy.get("/readyz").status == 200
    upload.connection.close()
    assert [line["replicas"] for line in logged(proxy, 2) if line["route"] == "/tag"] == [""]


@pytest.mark.parametrize("proxy", [False], indirect=True)
def test_its_own_errors_are_problems(proxy):
    reply = proxy.post("/evaluate", b" " * Settings.max_body_bytes)
    assert_problem(reply, "model_unavailable")
    assert reply.headers["Retry-After"].isdigit()
    assert_problem(proxy.get("/tag?text=" + "a" * 9000), "url_too_long")
    assert_problem(proxy.get("/metrics"), "not_found")
