import pytest
from browsing import browser, page  # noqa: F401

from qner.entities import Entity, Example, Span
from qner.report import render_report
from qner.scoring import score

# ruff: noqa: F811

HOSTILE = "😀 </script><script>document.title='x'</script><!-- <img src=x> {0} "


@pytest.fixture
def address(tmp_path):
    at = len(HOSTILE)
    examples = [
        Example("is oslo cold", (Span(3, 7, "LOC"),)),
        Example(HOSTILE + "ada at ibm", (Span(at, at + 3, "PER"), Span(at + 7, at + 10, "ORG"))),
        Example("who is bo", (Span(7, 9, "PER"),)),
    ]
    found = [
        [Entity("oslo", "LOC", 3, 7, 0.9)],
        [Entity("ada", "PER", at, at + 3, 0.9), Entity("ibm", "LOC", at + 7, at + 10, 0.6)],
        [],
    ]
    model = {"model": {"name": "tiny", "version": "1"}}
    reports = {
        "<b>é\udcff.txt": {**score(examples, found, max_errors=1), **model, "dropped": {"<i>": 2}},
        "2": {**score(examples[:1], found[:1]), **model},
    }
    path = tmp_path / "report.html"
    path.write_text(render_report(reports), "utf-8")
    return path.as_uri()


def test_each_file_gets_its_scores_in_order(page, address):
    page.goto(address)
    assert page.locator("h2 .chip").all_inner_texts() == ["Not suitable", "Suitable"]
    first = page.locator(".report").first
    total = first.locator("tbody tr").last.locator("td").all_inner_texts()
    assert total == ["All", "57.1%", "66.7%", "50.0%", "2", "1", "0", "4"]
    assert first.locator("h3").inner_text() == "Errors in 2 of 3 questions (the first 1 are shown)"
    assert "left out: <i> (2)" in first.inner_text()


def test_text_stays_text_and_nothing_is_fetched(page, address):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(address)
    assert page.locator(".question").all_text_contents() == [HOSTILE + "ada at ibm"] * 2
    assert page.locator("mark").all_text_contents() == ["ada", "ibm"] * 2
    assert page.locator("mark.differs").all_text_contents() == ["ibm"] * 2
    assert page.locator("main :is(script, img, b, i)").count() == 0
    assert (page.title(), fetched) == ("qner evaluation", [address])


def test_the_scores_show_without_scripts(browser, address):
    with browser.new_context(java_script_enabled=False) as context:
        (tab := context.new_page()).goto(address)
        assert "<b>é?.txt: F-measure 57.1%, precision 66.7%" in tab.inner_text("main")
