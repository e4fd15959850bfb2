"""The fault script's own checks must be able to fail."""

from unittest.mock import Mock

import orjson
from click.testing import CliRunner

from benchmarks.faults import Outcome
from benchmarks.faults import __main__ as script
from benchmarks.faults.clients import Call, failed, steady_load
from benchmarks.faults.releases import count_misnamed
from benchmarks.servers import free_port
from qner.replies import entities_to_reply
from qner.tagger import Calibration, Tagger


def test_a_reply_that_names_the_wrong_version_is_caught(tiny, examples):
    text = next(text for text, _ in examples if tiny.tag(text))
    taggers = {"old": tiny, "new": Tagger(tiny.weights, Calibration(slope=0.1))}

    def misnamed(version):
        reply = {**entities_to_reply(text, tiny.tag(text)), "model": {"version": version}}
        return count_misnamed([Call(text, 0, 0, 0, 200, orjson.dumps(reply))], taggers)

    assert [misnamed(version) for version in ("old", "new", "corrupt")] == [0, 1, 1]


def test_a_refused_connection_is_a_failed_request():
    with steady_load(free_port()) as calls:
        pass
    assert calls and failed(calls) == calls


def test_a_miss_or_a_timeout_sets_the_exit_status(monkeypatch):
    def hang(plan):
        raise TimeoutError("Waited.")

    monkeypatch.setattr(script, "gc", Mock())
    monkeypatch.setitem(script.SCENARIOS, "worker", lambda plan: Outcome(True, "fine"))
    monkeypatch.setitem(script.SCENARIOS, "soak", lambda plan: Outcome(False, "grew"))
    monkeypatch.setitem(script.SCENARIOS, "replica", hang)
    for names, status in (["worker"], 0), (["soak", "worker"], 1), (["replica"], 1):
        assert CliRunner().invoke(script.main, names, catch_exceptions=False).exit_code == status
