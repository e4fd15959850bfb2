import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

import pytest

from qner.entities import Span
from qner.training.annotation.page import create_app

OWN = {"Origin": "http://localhost"}
ADA = {"text": "who is ada", "state": "done", "spans": [[7, 10, "PER"]]}
TEXTS = [f"who is ada {n}" for n in range(200)]


@pytest.fixture
def project(make_project):
    return make_project(["who is ada"])


@pytest.fixture
def client(project):
    return create_app(project).test_client()


@pytest.fixture
def serve():
    processes = []

    def serve(project):
        command = [sys.executable, "-m", "qner", "annotate", "serve", project.folder, "--port", "0"]
        processes.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return process, urlsplit(process.stdout.readline().split()[1]).netloc

    yield serve
    for process in processes:
        process.kill()
        process.communicate()


def call(address, method, path, body=None):
    headers = {"Origin": f"http://{address}", "Content-Type": "application/json"}
    with closing(HTTPConnection(address, timeout=60)) as connection:
        connection.request(method, path, body and json.dumps(body), headers)
        reply = connection.getresponse()
        assert reply.status < 300
        return json.loads(reply.read() or "null")


def accept(address, id):
    call(address, "PUT", f"/questions/{id}", {**ADA, "text": TEXTS[id - 1]})


def test_a_kill_loses_nothing_and_the_work_resumes(make_project, serve):
    project, saved, under_way = make_project(TEXTS), set(), threading.Event()
    process, address = serve(project)
    assert address.startswith("127.0.0.1:")

    def work(ids):
        with suppress(OSError, HTTPException):
            for id in ids:
                accept(address, id)
                saved.add(id)
                if len(saved) >= 20:
                    under_way.set()

    with ThreadPoolExecutor() as pool:
        writers = pool.map(work, [range(first, 201, 4) for first in range(1, 5)])
        assert under_way.wait(60)
        process.kill()
        list(writers)
    assert len(saved) < len(TEXTS)

    _, address = serve(project)
    questions = call(address, "GET", "/work")["questions"]
    assert saved <= {q["id"] for q in questions if q["state"] == "done"}
    assert all(q["spans"] == ADA["spans"] * (q["state"] == "done") for q in questions)
    accept(address, 200)
    assert project.question(200).state == "done"


def test_two_processes_share_a_project(make_project, serve):
    project = make_project(TEXTS[:40], TEXTS[40:])
    with ThreadPoolExecutor(4) as pool:
        addresses = [address for _, address in pool.map(serve, [project] * 2)]
        list(pool.map(lambda id: accept(addresses[id % 2], id), range(1, 41)))
        list(pool.map(lambda address: call(address, "POST", "/rounds"), addresses))
    assert [e.spans for e in project.labels()] == [(Span(7, 10, "PER"),)] * 40
    assert [question.id for question in project.questions("open")] == list(range(41, 81))
    assert len(project.rounds()) == 1


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "http://other.test", "Host": "other.test"}, 400),
    ],
)
def test_other_pages_cannot_write(client, project, headers, status):
    assert client.put("/questions/1", json=ADA, headers=headers).status_code == status
    assert client.post("/rounds", headers=headers).status_code == status
    assert project.labels() == []


def test_other_pages_cannot_read(client):
    refusal = client.get("/work", headers={"Host": "other.test"})
    assert refusal.status_code == 400
    assert "who is ada" not in refusal.text
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"spans": [[7, 11, "PER"]]}, 422),
        ({"spans": [[-1, 3, "PER"]]}, 422),
        ({"spans": [[7, 7, "PER"]]}, 422),
        ({"spans": [[0, 8, "LOC"], [7, 10, "PER"]]}, 422),
        ({"spans": [[7, 10, "MISC"]]}, 422),
        ({"spans": [[7.5, 10, "PER"]]}, 422),
        ({"state": "queued"}, 422),
        ({"text": "who is bob"}, 409),
        ({}, 204),
    ],
)
def test_only_a_sound_correction_is_saved(client, project, change, status):
    assert client.put("/questions/1", json=ADA | change, headers=OWN).status_code == status
    assert len(project.labels()) == (status == 204)
