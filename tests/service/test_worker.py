"""Rude and slow clients, against real gunicorn."""

import http.client
import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from serving import eventually, metric, serve

QUESTION = {"text": "Where is Paris?"}
HALF_A_HEAD = b"POST /tag HTTP/1.1\r\nHost: x\r\nConte"
HALF_A_BODY = b'POST /tag HTTP/1.1\r\nHost: x\r\nContent-Length: 100\r\n\r\n{"text": "'
CHUNKED = b"POST /tag HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
LIMIT = 2 * 1024**2


def read_reply(connection):
    with http.client.HTTPResponse(connection) as reply:
        reply.begin()
        return reply, json.loads(reply.read())


def test_a_chunked_body_is_read_whole_or_refused_and_never_cut(live):
    body = json.dumps(QUESTION).encode()
    assert live.post("/tag", iter([body, b" " * (LIMIT - len(body))])).status == 200
    over = live.post("/tag", iter([body, b" " * (LIMIT - len(body) + 1)]))
    assert (over.status, over.json["code"]) == (413, "body_too_large")


def test_an_oversized_body_is_refused_before_it_is_sent(live):
    with live.connect() as connection:
        connection.sendall(HALF_A_BODY.replace(b"100", b"1000000000000"))
        reply, problem = read_reply(connection)
    assert (problem["code"], reply.headers["Connection"]) == ("body_too_large", "close")


def test_a_client_that_sends_everything_first_still_gets_its_refusal(live):
    assert live.post("/tag", b" " * (10 * LIMIT)).status == 413
    assert live.post("/nothing", b" " * (10 * LIMIT)).status == 404


def test_a_connection_is_kept_alive_through_errors(live):
    with live.connect() as connection:
        for body, status in (b'{"text":"hi"}', 200), (b"{", 400), (b'{"text":"hi"}', 200):
            head = b"POST /tag HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % len(body)
            connection.sendall(head + body)
            assert read_reply(connection)[0].status == status


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        (b"GET /tag?text=secret" + b"a" * 9000 + b" HTTP/1.1\r\nHost: x\r\n\r\n", "url_too_long"),
        (b"GET /tag?text=my secret HTTP/1.1\r\nHost: x\r\n\r\n", "invalid_http"),
        (b"GET /tag HTTP/1.1\r\nHost: x\r\nmy secret\r\n\r\n", "invalid_http"),
        (b"GET / HTTP/1.1\r\nHost: x\r\nA: " + b"secret" * 2000 + b"\r\n\r\n", "headers_too_large"),
        (CHUNKED.replace(b"chunked", b"secret"), "invalid_http"),
        (CHUNKED + b"secret\r\n", "incomplete_body"),
        (CHUNKED + b"ff\r\nsecret", "incomplete_body"),
        (HALF_A_BODY + b"secret", "incomplete_body"),
        (b"GET /secret HTTP/1.1\r\nHost: x\r\nSCRIPT_NAME: /other\r\n\r\n", "not_found"),
    ],
    ids=["url", "space", "header", "long", "coding", "chunk", "cut chunk", "cut body", "script"],
)
def test_malformed_http_gets_a_problem_and_stays_out_of_the_log(live, sent, code):
    with live.connect() as connection:
        connection.sendall(sent)
        connection.shutdown(socket.SHUT_WR)
        reply, problem = read_reply(connection)
    assert (problem["code"], reply.headers["Content-Type"]) == (code, "application/problem+json")
    assert 400 <= reply.status < 500
    eventually(lambda: reply.headers["X-Request-ID"] in live.log)
    assert "secret" not in live.log
    assert all(json.loads(line)["level"] != "error" for line in live.log.splitlines())


def test_concurrent_callers_each_get_their_own_answer(live, examples, tiny):
    texts = [example.text for example in examples[:100]]
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda text: live.post("/tag", {"text": text}).json, texts))
    for text, reply in zip(texts, replies, strict=True):
        assert reply["entities"] == [pytest.approx(e._asdict(), abs=1e-4) for e in tiny.tag(text)]


def test_stalled_clients_hold_up_nobody(live):
    with ExitStack() as stack:
        stalled = [stack.enter_context(live.connect()) for _ in range(30)]
        for connection, sent in zip(stalled, [b"", HALF_A_HEAD, HALF_A_BODY] * 10, strict=True):
            connection.sendall(sent)
        assert live.post("/tag", QUESTION).status == 200
        # It is still being waited for, so the answer above did not wait for its timeout.
        stalled[2].sendall(b"a" * 88 + b'"}')
        assert read_reply(stalled[2])[0].status == 200


def test_a_client_that_never_pauses_does_not_keep_the_loop(live):
    with live.connect() as greedy, live.connect() as other:
        os.kill(worker := live.workers[0], signal.SIGSTOP)
        greedy.sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n" * 1000)
        other.sendall(b"GET /metrics HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n")
        os.kill(worker, signal.SIGCONT)
        with other.makefile() as reply:
            text = reply.read().partition("\n\n")[2]
    assert metric(text, "qner_requests_total", route="/healthz") < 1000


def test_stalled_clients_are_timed_out(shared_store):
    timeouts = {"QNER_TIMEOUT": 0.5, "QNER_KEEP_ALIVE": 0.5}
    with serve("--models", shared_store.root, "--model", "tiny", env=timeouts) as server:
        with server.connect() as idle, server.connect() as head, server.connect() as body:
            head.sendall(HALF_A_HEAD)
            body.sendall(HALF_A_BODY)
            assert read_reply(body)[1]["code"] == "incomplete_body"
            assert idle.recv(1) == head.recv(1) == body.recv(1) == b""
        assert server.post("/tag", QUESTION).status == 200


def test_evaluations_are_bounded_and_tagging_goes_on_beside_them(live):
    golden = b"where on earth is <LOC>Paris</LOC> to be found these days?\n" * 10_000
    with ThreadPoolExecutor(4) as pool:
        evaluations = [pool.submit(live.post, "/evaluate", golden) for _ in range(4)]
        eventually(lambda: any(evaluation.done() for evaluation in evaluations))
        assert live.post("/tag", QUESTION).status == 200
        assert not all(evaluation.done() for evaluation in evaluations)
    replies = sorted((evaluation.result() for evaluation in evaluations), key=lambda r: r.status)
    assert (replies[0].json["examples"], replies[-1].json["code"]) == (10_000, "busy")
    assert replies[-1].headers["Retry-After"]
    assert live.post("/evaluate", golden[:59]).status == 200


def test_uploads_in_progress_are_bounded():
    with serve("--model", "fast", "--max-evaluations", 1) as server, ExitStack() as stack:
        golden = b"Where is <LOC>Paris</LOC>?"
        for _ in range(8):
            assert server.post("/evaluate", golden).status == 200
            stack.enter_context(server.connect()).sendall(HALF_A_BODY.replace(b"tag", b"evaluate"))
        eventually(lambda: server.post("/evaluate", golden).status == 429)
        stack.close()
        eventually(lambda: server.post("/evaluate", golden).status == 200)
