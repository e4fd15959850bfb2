"""Prometheus, with the shipped rules and dashboard."""

from contextlib import suppress

from benchmarks.faults import Outcome, Plan, stack, wait_for
from benchmarks.faults.clients import steady_load
from benchmarks.servers import QNER, serving


def prometheus(plan: Plan) -> Outcome:
    """Prometheus scrapes; promtool passes the metrics and rules; each dashboard query has data"""
    names = plan.folder / "names.jsonl"
    names.write_text('{"text": "zorbex", "label": "ORG"}\n')
    queries = stack.dashboard_queries()
    with (
        serving([*QNER, "serve", "--names", names]) as server,
        stack.prometheus(plan.folder, server.port) as scraper,
        steady_load(server.port),
    ):
        with suppress(TimeoutError):
            wait_for(lambda: all(stack.has_data(scraper, query) for query in queries), "data")
        answered = sum(stack.has_data(scraper, query) for query in queries)
        objections = stack.promtool("check", "metrics", input=server.request("/metrics"))
    objections += stack.promtool("test", "rules", stack.DEPLOY / "prometheus/alerts.test.yml")
    return Outcome(
        answered == len(queries) and not objections,
        f"{answered} of {len(queries)} queries returned data; "
        f"{objections or 'promtool passed the metrics and the tests of the rules'}",
    )
