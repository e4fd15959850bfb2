import json
import os
import shutil
import subprocess

import pytest
from browsing import browser, page  # noqa: F401
from serving import serve

from qner.store import Store

# ruff: noqa: F811

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

TOKEN = "open-sesame"
GOLDEN = "is <ORG>zorbex</ORG> hiring\nwho is <PER>zorbex</PER>\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory, tiny):
    store = Store(tmp_path_factory.mktemp("playground"))
    for name in "tiny", "other":
        store.add(name, tiny, facts={}, card="")
    names = store.root / "names.jsonl"
    names.write_text('{"text": "zorbex", "label": "ORG"}\n')
    env = {"QNER_TOKEN": TOKEN}
    with serve("--models", store.root, "--model", "tiny", "--names", names, env=env) as server:
        yield server


def give_token(page, token):
    page.get_by_label("bearer token").fill(token)
    page.keyboard.press("Enter")


@pytest.fixture
def playground(page, server):
    page.goto(server.url)
    give_token(page, TOKEN)
    expect(page.locator("#answer")).to_be_visible()
    return page


def ask(page, text):
    page.get_by_role("textbox", name="Question").fill(text)
    expect(page.locator("#spans")).to_have_js_property("textContent", text)


def test_the_page_needs_no_token_and_has_a_strict_policy(server):
    for path in "/", "/assets/playground.js", "/assets/report.css":
        reply = server.get(path)
        policy = reply.headers["Content-Security-Policy"]
        assert reply.status == 200
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy
    assert server.get("/assets/playground.py").json["code"] == "not_found"


def test_it_asks_for_the_token_until_it_is_right(page, server):
    page.goto(server.url)
    expect(page.get_by_label("bearer token")).to_be_focused()
    give_token(page, "wrong")
    expect(page.get_by_text("refused that token")).to_be_visible()
    give_token(page, TOKEN)
    expect(page.locator("#source")).to_contain_text("tiny@")
    expect(page.locator("#unlock")).to_be_hidden()
    assert TOKEN not in page.content() + page.url


def test_markup_stays_text_and_emoji_move_no_span(playground):
    ask(playground, "👩‍👩‍👧 <script>document.title='x'</script> 𝒜 <img src=x> is zorbex hiring")
    assert playground.locator("mark.ORG").all_text_contents()[-1] == "zorbex"
    expect(playground.get_by_role("row", name="zorbex")).to_contain_text("100.0%")
    expect(playground.locator("#template")).to_contain_text("is ORG")
    assert playground.locator("main :is(script, img)").count() == 0
    assert playground.title() == "qner playground"


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_the_curl_command_asks_the_same_of_the_chosen_model(playground):
    text = 'who\'s "$(echo x)" `echo y` !! \\n\n\x1b[0m\x7f\x9b\u202e é 😀 at zorbex'
    ask(playground, text)
    playground.get_by_role("combobox", name="Model").select_option("other")
    expect(playground.locator("#source")).to_contain_text("other@")
    command = playground.locator("#curl").text_content()
    env = {"PATH": os.environ["PATH"], "QNER_TOKEN": TOKEN}
    reply = json.loads(subprocess.run(["sh", "-c", command], env=env, capture_output=True).stdout)
    assert (reply["text"], reply["model"]["name"]) == (text, "other")
    assert command.isprintable()


def test_a_slow_reply_never_replaces_a_newer_one(playground):
    held = []
    playground.route("**/tag", lambda route: held.append(route), times=1)
    with playground.expect_request("**/tag"):
        playground.fill("#question", "the first")
    with playground.expect_event("requestfailed"):
        ask(playground, "the second")
    held[0].continue_()
    expect(playground.locator("#spans")).to_have_text("the second")


def test_a_refusal_is_shown_and_a_blank_question_is_not_sent(playground):
    playground.fill("#question", "a" * 10_001)
    expect(playground.locator("#tag-problem")).to_contain_text("10,000")
    expect(playground.locator("#answer")).to_be_hidden()
    playground.fill("#question", " ")
    expect(playground.locator("#tag-problem")).to_be_empty()


def test_a_dropped_file_is_scored_and_again_for_another_model(playground):
    files = playground.evaluate_handle(
        "text => { let t = new DataTransfer(); t.items.add(new File([text], 'a.txt')); return t }",
        GOLDEN,
    )
    playground.dispatch_event("#question", "drop", {"dataTransfer": files})
    expect(playground.locator(".report h2")).to_have_text("a.txt Not suitable")
    expect(playground.locator(".errors")).to_contain_text("who is zorbex")
    playground.get_by_role("combobox", name="Model").select_option("other")
    expect(playground.locator(".report")).to_contain_text("other@")


def test_a_faulty_file_can_be_mended_and_chosen_again(playground, tmp_path):
    golden = tmp_path / "golden.txt"
    golden.write_text(GOLDEN + "where is <LOC>oslo\n")
    playground.get_by_label("Golden file").last.set_input_files(golden)
    expect(playground.locator("#golden-problem")).to_contain_text("line 3")
    golden.write_text(GOLDEN)
    playground.get_by_label("Golden file").last.set_input_files(golden)
    expect(playground.locator(".report h3")).to_contain_text("of 2 questions")
    expect(playground.locator("#golden-problem")).to_be_empty()


def test_it_fits_a_phone(playground):
    playground.set_viewport_size({"width": 320, "height": 600})
    ask(playground, "is zorbex " + "x" * 200)
    assert playground.evaluate("document.documentElement.scrollWidth") <= 320
