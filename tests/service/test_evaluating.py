import io

import pytest

from qner.evaluation import evaluate
from qner.formats import FORMATS, Reading, write_examples

ROW = {"text": "who founded nokia", "entities": [{"start": 12, "end": 17, "label": "ORG"}]}


@pytest.fixture(scope="module")
def golden(examples):
    """The model was trained on these, and lowercasing makes it err."""
    chosen = [example for example in examples[:60] if example.text.isascii()]
    return [example._replace(text=example.text.lower()) for example in chosen]


def test_json_is_scored_as_the_library_scores_it(client, shared_store, golden):
    rows = [{"text": text, "entities": [s._asdict() for s in spans]} for text, spans in golden]
    tagger = shared_store.resolve("tiny").load()
    expected = evaluate(tagger, Reading(golden, "jsonl"), alpha=2, max_errors=1)
    assert len(expected["errors"]) == 1
    assert client.post("/evaluate?alpha=2&max_errors=1", json={"examples": rows}).json == expected
    in_body = client.post("/evaluate", json={"examples": rows, "alpha": 2, "max_errors": 1})
    assert in_body.json == expected


@pytest.mark.parametrize("format", FORMATS)
def test_a_file_is_read_raw_or_uploaded(client, golden, format):
    data = "".join(write_examples(golden, format)).encode()
    raw = client.post("/evaluate", data=data, content_type="application/x-www-form-urlencoded")
    assert raw.json["counts"]["expected"] == sum(len(spans) for _, spans in golden)
    assert client.post("/evaluate", data={"file": (io.BytesIO(data), "gold")}).json == raw.json


def test_a_large_set_is_scored_whole_and_in_order(client):
    wrong = {**ROW, "entities": [{"start": 0, "end": 3, "label": "PER"}]}
    right = client.post("/tag", json={"text": "Where is Paris?"}).json
    report = client.post("/evaluate", json={"examples": [right] * 2100 + [wrong]}).json
    assert [error["index"] for error in report["errors"]] == [2100]


def test_the_charset_is_honoured(client):
    data, content_type = "<ORG>où</ORG> est".encode("cp1252"), "text/plain; charset=windows-1252"
    raw = client.post("/evaluate", data=data, content_type=content_type)
    assert raw.json["errors"][0]["text"] == "où est"
    upload = client.post("/evaluate", data={"file": (io.BytesIO(data), "gold", content_type)})
    assert upload.json == raw.json
    assert client.post("/evaluate", data=data).json["code"] == "invalid_golden_set"


def test_format_settles_an_ambiguous_file(client):
    assert "?format=xml" in client.post("/evaluate", data="why is it so?").json["detail"]
    assert client.post("/evaluate?format=xml", data="why is it so?").json["examples"] == 1


def test_a_reply_is_a_golden_row(client):
    reply = client.post("/tag", json={"text": "😀 Where is Paris?", "offsets": "utf16"})
    assert client.post("/evaluate", data=reply.data).json["f_measure"] == 1
    assert client.post("/evaluate", json={"examples": [reply.json]}).json["f_measure"] == 1


@pytest.mark.parametrize(
    ("query", "body", "code", "cause"),
    [
        ("", {"examples": []}, "invalid_golden_set", "no examples"),
        ("", {"examples": [ROW, {**ROW, "text": "hi"}]}, "invalid_golden_set", "examples[1]"),
        ("", {"examples": [ROW] * 4}, "too_many_items", "at most 3"),
        ("", {"examples": [ROW], "alhpa": 2}, "unknown_field", "alhpa"),
        ("", b"<PER>Ada</PER>\n" * 4, "too_many_items", "more than 3"),
        ("", b"<PER>Ada</PER>\nwho is <PER>Bo\n", "invalid_golden_set", "line 2"),
        ("", b"<PER>Ada</PER>\n" + b"x" * 101, "question_too_long", "line 2"),
        ("", b"", "invalid_golden_set", "The body"),
        ("", b" " * 2001, "body_too_large", "2,000"),
        ("alpha=-1", {"examples": [ROW]}, "invalid_field", "alpha"),
        ("max_errors=1.5", {"examples": [ROW]}, "invalid_field", "max_errors"),
        ("format=csv", {"examples": [ROW]}, "invalid_field", "jsonl, xml, conll"),
        ("model=huge", {"examples": [ROW]}, "unknown_model", "huge"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_golden_set_is_named(make_client, query, body, code, cause):
    client = make_client(max_examples=3, max_characters=100, max_golden_bytes=2000)
    reply = client.post(f"/evaluate?{query}", **{"json" if type(body) is dict else "data": body})
    assert reply.json["code"] == code
    assert cause in reply.json["detail"]


def test_a_bad_upload_is_named(client):
    file = (io.BytesIO(b"who is <PER>Ada"), "gold.xml")
    assert "gold.xml, line 1" in client.post("/evaluate", data={"file": file}).json["detail"]
    form = {"file": (io.BytesIO(b"<PER>Ada</PER>"), "gold.xml"), "model": "fast"}
    assert "several parts" in client.post("/evaluate", data=form).json["detail"]
    for content_type in "multipart/form-data", "multipart/form-data; boundary=x":
        reply = client.post("/evaluate", data=b"--x\r\nbroken", content_type=content_type)
        assert "empty or broken" in reply.json["detail"]
