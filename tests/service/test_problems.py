import gc
import io
import json
import tracemalloc

import pytest

from qner.service.problems import STATUSES
from qner.tagger import Tagger

NAME = {"text": "zorbex", "label": "ORG"}
LARGE = "x" * 500_000


def check(reply, code, *causes):
    assert reply.content_type == "application/problem+json"
    assert (reply.json["code"], reply.json["status"]) == (code, STATUSES[code])
    assert reply.status_code == STATUSES[code]
    assert reply.headers["X-Request-ID"]
    for cause in causes:
        assert cause in reply.json["detail"]


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        ({}, "missing_field", "text"),
        ({"txt": "hi"}, "unknown_field", "txt"),
        ({"text": "hi", "lang": "en"}, "unknown_field", "lang"),
        ({"text": ""}, "blank_question", "text"),
        ({"text": " \t\n\u3000"}, "blank_question", "text"),
        ({"text": "x" * 10_001}, "question_too_long", "10,000"),
        ({"text": 3}, "invalid_field", "text: Must be a string"),
        ({"text": None}, "invalid_field", "text"),
        (["hi"], "invalid_field", "JSON object"),
        (None, "invalid_field", "JSON object"),
        ({"text": "hi", "min_score": "0.5"}, "invalid_field", "min_score"),
        ({"text": "hi", "min_score": True}, "invalid_field", "min_score"),
        ({"text": "hi", "min_score": 50}, "invalid_field", "from 0 to 1"),
        ({"text": "hi", "labels": "PER"}, "invalid_field", "labels: Must be a list"),
        ({"text": "hi", "labels": ["PER", "MISC"]}, "invalid_field", "labels[1]"),
        ({"text": "hi", "offsets": "bytes"}, "invalid_field", "codepoint, utf16, utf8"),
        ({"text": "hi", "names": [NAME] * 1001}, "too_many_items", "names"),
        ({"text": "hi", "names": ["zorbex"]}, "invalid_field", "names[0]"),
        ({"text": "hi", "names": [NAME, {"text": "a"}]}, "missing_field", "names[1].label"),
        ({"text": "hi", "names": [{**NAME, "text": " "}]}, "invalid_field", "0 words"),
        ({"text": "hi", "model": ""}, "invalid_field", "model"),
        ({"text": "hi", "model": "huge"}, "unknown_model", "tiny"),
        ({"text": "hi", "model": "tiny@1"}, "unknown_model", "no version '1'"),
    ],
)
def test_a_bad_field_is_named(client, body, code, cause):
    check(client.post("/tag", data=json.dumps(body)), code, cause)


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        ({"text": "hi"}, "unknown_field", "texts"),
        ({"texts": "hi"}, "invalid_field", "list"),
        ({"texts": ["hi"] * 1001}, "too_many_items", "1,000"),
    ],
)
def test_a_bad_batch_is_named(client, body, code, cause):
    check(client.post("/tag/batch", json=body), code, cause)


@pytest.mark.parametrize("route", ["/tag", "/tag/batch"])
@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        (b"", "invalid_json", "not JSON"),
        (b'{"text":\n "hi",}', "invalid_json", "line 2"),
        (b'{"text": "hi", "min_score": NaN}', "invalid_json", "column"),
        (b"[" * 50_000 + b"]" * 50_000, "invalid_json", "depth"),
        (rb'{"text": "\ud800"}', "invalid_json", "surrogate"),
        (b'{"text": "caf\xe9"}', "invalid_encoding", "UTF-8"),
        (b" " * (2 * 1024**2 + 1), "body_too_large", "2,097,152"),
    ],
    ids=["empty", "comma", "nan", "nested", "surrogate", "latin-1", "large"],
)
def test_an_unreadable_body_is_refused(client, route, body, code, cause):
    check(client.post(route, data=body), code, cause)


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("", "missing_field"),
        ("text=", "blank_question"),
        ("text=a&text=b", "invalid_field"),
        ("text=a&q=b", "unknown_field"),
        ("text=caf%E9", "invalid_encoding"),
        ("text=a&min_score=nan", "invalid_field"),
        ("text=a&min_score=high", "invalid_field"),
        ("text=a&names=zorbex", "invalid_field"),
    ],
)
def test_a_bad_query_is_refused(client, query, code):
    check(client.get(f"/tag?{query}"), code)


def test_an_option_given_in_two_places_is_refused(client):
    reply = client.post("/tag?labels=PER", json={"text": "hi", "labels": ["LOC"]})
    check(reply, "invalid_field", "labels", "twice")


@pytest.mark.parametrize("charset", ["klingon", "utf-7", "punycode", "unicode_escape", "zip", "é"])
def test_only_real_charsets_are_read(client, charset):
    reply = client.post("/tag", data="hi", content_type=f'text/plain; charset="{charset}"')
    check(reply, "unsupported_encoding", charset)


def test_a_compressed_body_is_named_as_such(client):
    reply = client.post("/tag", data=b"\x1f\x8b", headers={"Content-Encoding": "gzip"})
    check(reply, "unsupported_encoding", "compressed")


def test_a_body_that_is_declared_too_large_is_not_read(client):
    stream = io.BytesIO(b" " * 3_000_000)
    check(client.post("/tag", input_stream=stream), "body_too_large")
    assert stream.tell() == 0


def test_the_detail_stays_short_however_much_is_wrong(client):
    reply = client.post("/tag", json={f"{i}{'x' * 500}": 1 for i in range(1000)})
    assert reply.status_code == 422
    assert len(reply.data) < 1500


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("/tag", {"txt": LARGE}),
        ("/tag", {"text": LARGE}),
        ("/tag", {"text": "hi", "model": LARGE}),
        ("/tag", {"text": "hi", "names": [{"text": LARGE}]}),
        ("/tag/batch", {"texts": [LARGE]}),
        ("/evaluate", {"examples": [{"text": LARGE}]}),
        ("/evaluate", [{"text": LARGE}]),
    ],
    ids=["unknown", "long", "model", "name", "item", "example", "file"],
)
def test_a_refused_body_is_freed_at_once(client, route, body):
    """Large strings do not wake the collector, so a cycle that held them would pile them up."""
    data = json.dumps(body).encode()
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(5):
            assert '"status":4' in client.post(route, data=data).text
        assert tracemalloc.get_traced_memory()[0] < 3 * len(LARGE)
    finally:
        tracemalloc.stop()
        gc.enable()


def test_a_model_is_never_a_path(client, shared_store):
    folder = shared_store.resolve("tiny").folder
    for reference in folder, folder.parent, "../tiny", f"tiny@../tiny/{folder.name}", "tiny\0":
        check(client.post("/tag", json={"text": "hi", "model": str(reference)}), "unknown_model")


def test_wrong_routes_and_methods(client):
    check(client.get("/nothing"), "not_found", "/openapi.yaml")
    check(client.get("/tag//batch"), "not_found")
    check(reply := client.get("/evaluate"), "method_not_allowed", "POST")
    assert reply.headers["Allow"] == "OPTIONS, POST"


def test_a_crash_tells_the_client_nothing(client, monkeypatch, caplog):
    monkeypatch.setattr(Tagger, "tag_batch", lambda *_: open("/srv/secret/weights"))  # noqa: PTH123, SIM115
    check(reply := client.post("/tag", json={"text": "hi"}), "internal_error")
    assert "secret" not in reply.text
    assert caplog.records[-1].exc_info[0] is FileNotFoundError
