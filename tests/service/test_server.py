"""Workers, signals and reloads, against real gunicorn."""

import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from serving import add_version, damage, eventually, serve

from qner.tagger import Calibration, Tagger

QUESTION = {"text": "Where is Paris?"}


@contextmanager
def two_workers(store, **options):
    args = "--models", store.root, "--model", "tiny", "--workers", 2, "--reload-seconds", 0.05
    with serve(*args, **options) as server:
        eventually(lambda: server.metric("qner_workers") == 2)
        yield server


@contextmanager
def paused(pid):
    """While one of two workers is paused, the other takes every connection."""
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def replace_workers(server, act):
    old = set(server.workers)
    act(old)
    eventually(lambda: len(now := set(server.workers)) == 2 and not now & old)
    eventually(lambda: server.metric("qner_workers") == 2)


def kill(pids):
    for pid in pids:
        os.kill(pid, signal.SIGKILL)


def serves_only(server, version):
    return server.metric("qner_model_info") == server.metric("qner_model_info", version=version)


def test_metrics_are_exact_across_workers_and_outlive_them(store, tiny):
    add_version(store, "other", tiny)
    with two_workers(store) as server:
        first, second = server.workers
        with paused(first):
            for _ in range(3):
                server.post("/tag", {**QUESTION, "model": "other"})
        with paused(second):
            server.post("/tag", QUESTION)
            assert server.metric("qner_requests_total", route="/tag", status="200") == 4
            assert server.metric("qner_model_info", name="other") == 1

        replace_workers(server, kill)
        server.post("/tag", QUESTION)
        assert server.metric("qner_questions_total") == 5
        assert server.metric("qner_model_info", name="other") == 0


def test_promotions_under_load_fail_no_request_and_misname_no_reply(store, tiny):
    old = store.live("tiny")
    new = add_version(store, "tiny", Tagger(tiny.weights, Calibration(slope=0))).version
    stop, seen = threading.Event(), set()

    def load():
        while not stop.is_set():
            reply = server.post("/tag", QUESTION).json
            seen.add((reply["model"]["version"], reply["entities"][0]["score"] == 0.5))

    with two_workers(store) as server, ThreadPoolExecutor(2) as pool:
        callers = [pool.submit(load) for _ in range(2)]
        try:
            for _ in range(2):
                store.promote("tiny", new)
                eventually(lambda: serves_only(server, new) and (new, True) in seen)
                store.rollback("tiny")
                eventually(lambda: serves_only(server, old) and (old, False) in seen)
        finally:
            stop.set()
        for caller in callers:
            caller.result()
    assert seen == {(old, False), (new, True)}


def test_new_workers_start_with_the_last_good_model(store, tiny):
    good, bad = add_version(store, "tiny", tiny), add_version(store, "tiny", tiny)
    damage(bad)
    with two_workers(store) as server:
        store.promote("tiny", good.version)
        eventually(lambda: server.metric("qner_reloads_total") == 3)  # The master's counts too.
        store.promote("tiny", bad.version)
        eventually(lambda: server.metric("qner_reload_failing", kind="model"))
        assert f"{bad} is damaged" in server.log

        # Plain gunicorn would come back from SIGHUP with the model of its first start, or halt.
        for act in kill, lambda _: server.process.send_signal(signal.SIGHUP):
            replace_workers(server, act)
            assert serves_only(server, good.version)
            assert server.get("/readyz").json["model"]["version"] == good.version
            assert server.post("/tag", QUESTION).json["model"]["version"] == good.version
            assert server.metric("qner_reload_failing", kind="model") == 1


def test_sigterm_finishes_requests_in_flight_and_leaves_no_files(shared_store, tmp_path):
    folders = dict.fromkeys(("HOME", "TMPDIR", "XDG_RUNTIME_DIR"), tmp_path)
    body = b"where is <LOC>Paris</LOC>?\n" * 1000
    head = (
        b"POST /evaluate HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n"
    )

    def refuses_connections():
        with suppress(ConnectionError), server.connect():
            return False
        return True

    with two_workers(shared_store, env=folders, cwd=tmp_path) as server:
        assert list(tmp_path.iterdir()) == []
        with server.connect() as idle, server.connect() as busy, busy.makefile("rb") as reply:
            busy.sendall(head % len(body))
            assert reply.readline().startswith(b"HTTP/1.1 100")
            server.process.terminate()
            eventually(refuses_connections)
            busy.sendall(body)
            _, head, report = reply.read().partition(b"\r\n\r\n")
            assert json.loads(report)["examples"] == 1000
            assert server.process.wait(20) == 0
            assert idle.recv(1) == b""
        lines = [json.loads(line) for line in server.log.splitlines()]
    assert {line["level"] for line in lines} == {"info"}
    assert any(line.get("route") == "/evaluate" for line in lines)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_master(shared_store, stop):
    with serve("--models", shared_store.root, "--model", "tiny") as server:
        server.process.send_signal(stop)
        eventually(lambda: "Worker exiting" in server.log)
        assert all(json.loads(line)["level"] == "info" for line in server.log.splitlines())


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and /dev/shm")
def test_the_heartbeat_needs_no_writable_disk(live):
    files = []
    for descriptor in Path(f"/proc/{live.workers[0]}/fd").iterdir():
        with suppress(FileNotFoundError):
            files.append(descriptor.readlink())
    assert [file.parent for file in files if "gunicorn" in file.name] == [Path("/dev/shm")]


def test_a_taken_port_is_named(live, shared_store):
    args = "--models", shared_store.root, "--model", "tiny", "--port", str(live.port)
    result = subprocess.run([sys.executable, "-m", "qner", "serve", *args], capture_output=True)
    assert result.returncode == 2
    assert f"Cannot listen on 127.0.0.1:{live.port}".encode() in result.stderr
