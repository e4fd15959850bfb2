"""The shipped scrape job, alert rules and dashboard, under real Prometheus."""

import re
import shutil

import pytest
import yaml
from serving import eventually, serve

from benchmarks.faults import stack

pytestmark = pytest.mark.skipif(
    not (shutil.which("prometheus") and shutil.which("promtool")),
    reason="prometheus or promtool is not on PATH",
)
FOLDER = stack.DEPLOY / "prometheus"
RULES = [
    rule
    for group in yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"]
    for rule in group["rules"]
]


def test_every_alert_fires_in_its_unit_test():
    assert not stack.promtool("check", "config", "--syntax-only", FOLDER / "prometheus.yml")
    assert not stack.promtool("test", "rules", FOLDER / "alerts.test.yml")
    tests = yaml.safe_load((FOLDER / "alerts.test.yml").read_text())["tests"]
    checks = [check for test in tests for check in test["alert_rule_test"]]
    assert {c["alertname"] for c in checks if "exp_alerts" in c} == {r["alert"] for r in RULES}


def test_a_scrape_feeds_the_dashboard_and_the_alerts(store, examples, tmp_path):
    names = tmp_path / "names.jsonl"
    names.write_text('{"text": "zorbex", "label": "ORG"}\n')
    arguments = "--models", store.root, "--model", "tiny", "--names", names
    token = {"Authorization": "Bearer secret"}
    selectors = [s for rule in RULES for s in re.findall(r"qner_\w+(?:{.*?})?", rule["expr"])]
    waiting = {*stack.dashboard_queries(), *selectors}
    with (
        serve(*arguments, env={"QNER_TOKEN": "secret"}) as server,
        stack.prometheus(tmp_path, server.port, "secret") as prometheus,
    ):

        def all_have_data():
            for text, _ in examples[:10]:
                server.post("/tag", {"text": text}, token)
            while waiting and stack.has_data(prometheus, min(waiting)):
                waiting.remove(min(waiting))
            return not waiting

        eventually(all_have_data)
        assert not stack.has_data(prometheus, "qner_no_such_total")
        metrics = server.get("/metrics", token).text
    assert not stack.promtool("check", "metrics", input=metrics.encode())
