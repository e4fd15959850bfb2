import threading

import pytest

from qner.entities import Example, Span
from qner.training.annotation.page import create_server

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def servers():
    yield (servers := [])
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def visit(page, make_project, servers):
    def visit(*questions):
        project = make_project(*questions)
        servers.append(server := create_server(project, 0))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        page.goto(f"http://127.0.0.1:{server.port}/")
        expect(page.get_by_role("listbox")).to_be_focused()
        return project

    return visit


def press(page, keys):
    """Type without waiting for any save, and then wait for them all."""
    for key in keys.split():
        page.keyboard.press(key)
    page.wait_for_selector("#desk[aria-busy=false]")


def names(question):
    return [(question.text[start:end], label) for start, end, label in question.spans]


def test_labelling_from_the_keyboard(page, visit):
    project = visit(["did marie curie like paris", "why not", "asdf", "who owns nokia"])
    press(page, "ArrowRight Shift+ArrowRight p End l Enter Enter s End 3 Enter")
    assert [(q.state, names(q)) for q in project.questions("done", "skipped")] == [
        ("done", [("marie curie", "PER"), ("paris", "LOC")]),
        ("done", []),
        ("skipped", []),
        ("done", [("nokia", "ORG")]),
    ]
    expect(page.get_by_role("button", name="Retrain")).to_be_focused()


def test_each_change_to_a_suggestion_is_saved_at_once(page, visit):
    project = visit([Example("who was president kennedy", (Span(8, 25, "ORG"),))])
    for keys, expected in [
        ("p", [("president kennedy", "PER")]),
        ("ArrowRight p", [("kennedy", "PER")]),
        ("x", []),
        ("z z", [("president kennedy", "PER")]),
    ]:
        press(page, keys)
        assert names(project.question(1)) == expected
    page.reload()
    expect(page.get_by_role("group", name="PER")).to_have_text("president kennedy")
    assert project.labels() == []


def test_offsets_count_emoji_as_python_does(page, visit):
    text = "🙂👩‍🔬 is Zoe\u0308 in 𠮷野 Peru"
    project = visit([Example(text, (Span(19, 23, "LOC"),))])
    expect(page.get_by_role("group", name="LOC")).to_have_text("Peru")
    page.get_by_role("option", name="Zo").click()
    press(page, "p ArrowRight ArrowRight o Enter")
    assert names(project.question(1)) == [("Zoe\u0308", "PER"), ("𠮷野", "ORG"), ("Peru", "LOC")]


def test_markup_stays_text(page, visit):
    text = "<img src=x onerror=alert(1)> is <b>Ada</b> &amp; </script> {{ 7*7 }}"
    visit([Example(text, (Span(32, 42, "PER"),))])
    assert page.text_content("#question") == text
    expect(page.locator("#question :not(span)")).to_have_count(0)
    press(page, "Enter")
    page.get_by_text("Find an earlier question").click()
    page.get_by_role("searchbox").fill("<b>")
    assert page.text_content("#found button") == f"{text}<b>Ada</b> PER"


def test_labelling_with_the_mouse(page, visit):
    project = visit(["how big is new york city now"])
    page.get_by_role("option", name="new").hover()
    page.mouse.down()
    page.get_by_role("option", name="city").hover()
    page.mouse.up()
    page.get_by_role("button", name="Place").click()
    press(page, "Enter")
    assert names(project.questions("done")[0]) == [("new york city", "LOC")]


def test_an_earlier_question_can_be_mended(page, visit):
    project = visit(["where is lima", "who is ada", "why not"])
    press(page, "Enter Enter ArrowUp End p Enter")
    expect(page.locator("#place")).to_have_text("Question 3 of 3")
    page.get_by_text("Find an earlier question").click()
    page.get_by_role("searchbox").press_sequentially("lima")
    page.get_by_role("button", name="where is lima").click()
    press(page, "End l")
    assert list(map(names, project.questions("done"))) == [[("lima", "LOC")], [("ada", "PER")]]
    assert project.question(3).spans == ()


def test_retraining_plots_the_curve_and_brings_the_next_slice(page, visit, known):
    elsewhere = []
    page.on("request", lambda r: "//127.0.0.1:" in r.url or elsewhere.append(r.url))
    project = visit(known[:20], [example.text for example in known[20:30]])
    expect(page.get_by_role("complementary")).to_contain_text("Choosing the type")
    press(page, "Enter " * 20)
    press(page, "Enter")
    expect(page.locator("#place")).to_have_text("Question 21 of 30")
    [point] = project.rounds()
    curve = page.get_by_role("img", name=f"{100 * point.f_measure:.1f} at 20")
    assert curve.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    assert not elsewhere


def test_a_failed_save_is_shown_and_the_page_stays(page, visit, servers):
    project = visit(["who is ada", "why not"])
    servers[0].shutdown()
    servers[0].server_close()
    press(page, "End p Enter")
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    expect(page.locator("#place")).to_have_text("Question 1 of 2")
    expect(page.locator("#question [role=group]")).to_have_count(0)
    assert project.labels() == []
