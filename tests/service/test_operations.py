import dataclasses
import json
import logging
import re
import shutil
import subprocess

import pytest
from serving import metric

from qner.cli.serve import command
from qner.service import Settings
from qner.service.board import Board
from qner.service.logs import JsonFormatter
from qner.tagger import Tagger


def test_metrics_count_what_was_tagged(make_client):
    client = make_client()
    texts = ["When did Marie Curie move to Paris?", "what is it?", "Why?"]
    results = client.post("/tag/batch", json={"texts": [*texts[:2], ""]}).json["results"][:2]
    results.append(client.post("/tag", json={"text": texts[2]}).json)
    client.post("/tag", json={})
    client.get("/who-is-ada")
    entities = [entity for result in results for entity in result["entities"]]
    text = client.get("/metrics").text

    assert metric(text, "qner_requests_total") == metric(text, "qner_request_seconds_count") == 4
    for route, status in (
        ("/tag", "200"),
        ("/tag", "422"),
        ("/tag/batch", "200"),
        ("other", "404"),
    ):
        assert metric(text, "qner_requests_total", route=route, status=status) == 1
    assert metric(text, "qner_questions_total") == 3
    assert metric(text, "qner_lowercase_questions_total") == 1
    assert metric(text, "qner_questions_without_entities_total") == 2
    for label in "PER", "LOC", "ORG":
        scores = [entity["score"] for entity in entities if entity["label"] == label]
        assert metric(text, "qner_entities_total", label=label) == len(scores)
        total = metric(text, "qner_entity_score_sum", label=label)
        assert total == pytest.approx(sum(scores), abs=1e-4)
        for bound in 0.5, 0.9, 1.0:
            below = metric(text, "qner_entity_score_bucket", label=label, le=str(bound))
            assert below == sum(score <= bound for score in scores)
    assert "who-is-ada" not in text


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")
def test_promtool_passes_the_metrics(client):
    subprocess.run(["promtool", "check", "metrics"], input=client.get("/metrics").data, check=True)


def test_a_half_written_notice_is_not_believed():
    board = Board(seats=1, cells=1)
    board.post({"models": "new"})
    assert board.notices() == [{"models": "new"}]
    board._notices[19:22] = b"old"
    assert board.notices() == []


@pytest.mark.parametrize("id", ["", "a b", 'x","level":"error', "\x1b[31m", "é", "a" * 129])
def test_an_unsafe_request_id_is_replaced(client, id):
    reply = client.get("/healthz", headers={"X-Request-ID": id})
    assert re.fullmatch("[0-9a-f]{32}", reply.headers["X-Request-ID"])


def test_a_request_id_is_echoed_and_logged(make_client, capfd):
    reply = make_client().get("/tag?text=secret", headers={"X-Request-ID": "Root=1-ab_c"})
    line = json.loads(logged := capfd.readouterr().err)
    assert reply.headers["X-Request-ID"] == line["request_id"] == "Root=1-ab_c"
    assert (line["method"], line["route"], line["status"]) == ("GET", "/tag", 200)
    assert "secret" not in logged


def test_a_traceback_has_the_request_id_and_no_question(client, monkeypatch, caplog):
    monkeypatch.setattr(Tagger, "tag_batch", lambda _, texts: {}[texts[0]])
    monkeypatch.setattr(caplog.handler, "formatter", JsonFormatter())
    with caplog.at_level(logging.ERROR):
        client.post("/tag/batch", json={"texts": ["secret"]}, headers={"X-Request-ID": "r1"})
    line = json.loads(caplog.text)
    assert (line["request_id"], line["error"]) == ("r1", "KeyError")
    assert "test_operations.py" in line["traceback"][-1]
    assert "secret" not in caplog.text


def test_the_token_guards_all_but_the_probes_and_the_playground(make_client):
    client = make_client(token="s3cret")
    open_routes = {"/healthz", "/readyz", "/", "/assets/playground.js"}
    for rule in client.application.url_map.iter_rules():
        path = rule.rule.replace("<name>", "playground.js")
        for method in rule.methods - {"OPTIONS"}:
            with client.open(path, method=method) as reply:
                assert reply.status_code == (200 if path in open_routes else 401), (method, path)

    for header in "Bearer s3cre", "Bearer s3cret2", "Basic s3cret", "s3cret", "Bearer é", "":
        reply = client.get("/tag?text=hi", headers={"Authorization": header})
        assert (reply.json["code"], reply.headers["WWW-Authenticate"]) == ("unauthorized", "Bearer")
    for header in "Bearer s3cret", "bearer  s3cret":
        assert client.get("/tag?text=hi", headers={"Authorization": header}).status_code == 200


def test_every_setting_is_a_flag_and_a_variable():
    variables = {option.name: option.envvar for option in command.params}
    names = [field.name for field in dataclasses.fields(Settings)]
    assert variables == {name: f"QNER_{name.upper()}" for name in names}


def test_flags_win_over_variables_and_the_default_is_loopback(run, monkeypatch):
    seen = []
    monkeypatch.setattr("qner.service.server.run", lambda _, settings: seen.append(settings))
    variables = {"QNER_PORT": "1", "QNER_WORKERS": "3", "QNER_TOKEN": "s3cret\n"}
    run("serve", "--port", 2, env={**variables, "QNER_ACCESS_LOG": "false"})
    [settings] = seen
    assert (settings.host, settings.port, settings.workers) == ("127.0.0.1", 2, 3)
    assert (settings.token, settings.access_log) == ("s3cret", False)
    assert "s3cret" not in repr(settings)
    assert "blank" in run("serve", "--token", " ").stderr
