import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qner.entities import template

QUESTION = "When did Marie Curie move to Paris?"
NAMES = [{"text": "zorbex", "label": "ORG"}, {"text": "émile 😀", "label": "PER"}]
UNITS = {"codepoint": ("utf-32-le", 4), "utf16": ("utf-16-le", 2), "utf8": ("utf-8", 1)}


def tag(client, text=QUESTION, **options):
    reply = client.post("/tag", json={"text": text, **options})
    assert reply.status_code == 200, reply.text
    return reply.json


def found(reply):
    return [(entity["text"], entity["label"]) for entity in reply["entities"]]


def test_reply_is_the_models_answer(client, shared_store, tiny):
    entities = tiny.tag(QUESTION)
    assert entities
    assert tag(client) == {
        "text": QUESTION,
        "entities": [pytest.approx(entity._asdict(), abs=1e-5) for entity in entities],
        "template": template(QUESTION, entities),
        "model": {"name": "tiny", "version": shared_store.live("tiny")},
    }


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        (None, json.dumps({"text": "Où est Paris?"}).encode()),
        ("application/x-www-form-urlencoded", '{"text": "Où est Paris?"}'.encode()),
        ("application/json", '{"text": "Où est Paris?"}'.encode("utf-8-sig")),
        ("application/json; charset=UTF-16", '{"text": "Où est Paris?"}'.encode("utf-16")),
        ("text/plain", "Où est Paris?".encode()),
        ('Text/Plain; charset="ISO-8859-1"', "Où est Paris?".encode("latin-1")),
        ("text/plain;charset=windows-1252", "Où est Paris?".encode("cp1252")),
    ],
)
def test_every_way_to_post_a_question(client, content_type, body):
    reply = client.post("/tag", data=body, content_type=content_type)
    assert reply.json == tag(client, "Où est Paris?")


def test_options_work_in_the_query_string(client):
    expected = tag(client, "Où est Paris?", labels=["LOC", "ORG"], min_score=0.01, offsets="utf8")
    options = "labels=LOC,ORG&min_score=0.01&offsets=utf8&model=tiny"
    assert client.get(f"/tag?text=O%C3%B9+est+Paris%3F&{options}").json == expected
    assert client.post(f"/tag?{options}", json={"text": "Où est Paris?"}).json == expected
    repeated = options.replace(",", "&labels=")
    plain = client.post(f"/tag?{repeated}", data="Où est Paris?", content_type="text/plain")
    assert plain.json == expected


def test_head_has_no_body(client):
    reply = client.head("/tag?text=hello")
    assert (reply.status_code, reply.data) == (200, b"")


def test_filters_shape_the_entities_and_the_template(client):
    text = "Is Zorbex in Paris?"
    assert tag(client, text, names=NAMES)["template"] == "Is ORG in LOC?"
    for options in {"min_score": 1}, {"labels": ["ORG"]}:
        reply = tag(client, text, names=NAMES, **options)
        assert found(reply) == [("Zorbex", "ORG")]
        assert reply["template"] == "Is ORG in Paris?"
    assert tag(client, text, labels=[])["template"] == text


def test_a_null_label_hides_an_entity(client):
    assert "Paris" in dict(found(tag(client)))
    assert "Paris" not in dict(found(tag(client, names=[{"text": "paris", "label": None}])))


@settings(max_examples=150)
@given(
    st.lists(
        st.text() | st.sampled_from([" Paris ", " in ", "Marie Curie", " zorbex ", "Émile 😀"])
    )
    .map("".join)
    .filter(str.strip),
    st.sampled_from(list(UNITS)),
)
def test_spans_are_sorted_disjoint_and_equal_to_their_slices(client, text, unit):
    reply = tag(client, text, offsets=unit, names=NAMES)
    codec, size = UNITS[unit]
    assert (reply["text"], reply.get("offsets", "codepoint")) == (text, unit)
    for entity in reply["entities"]:
        piece = text.encode(codec)[size * entity["start"] : size * entity["end"]]
        assert piece.decode(codec) == entity["text"] != ""
    assert all(a["end"] <= b["start"] for a, b in pairwise(reply["entities"]))


def test_the_longest_question_is_tagged_to_its_end(client):
    text = "what? " * 1665 + "    zorbex"
    assert len(text) == 10_000
    assert tag(client, text, names=NAMES)["entities"][-1]["end"] == 10_000


def test_a_batch_answers_as_single_calls_do(client, examples):
    texts, options = [example.text for example in examples[:40]], {"offsets": "utf8"}
    reply = client.post("/tag/batch", json={"texts": texts, **options}).json
    for text, result in zip(texts, reply["results"], strict=True):
        alone = tag(client, text, **options)
        assert alone.pop("model") == reply["model"]
        alone["entities"] = [pytest.approx(entity, abs=1e-4) for entity in alone["entities"]]
        assert result == alone


def test_a_bad_item_gets_an_error_in_its_place(client):
    texts = [" ", "first", 3, None, "second", "x" * 10_001]
    results = client.post("/tag/batch", json={"texts": texts}).json["results"]
    assert [result.get("text") or result["error"]["code"] for result in results] == [
        *("blank_question", "first", "invalid_field"),
        *("invalid_field", "second", "question_too_long"),
    ]
    assert results[5]["error"]["detail"].startswith("texts[5]: Has 10,001 characters")


def test_an_empty_batch_has_no_results(client):
    assert client.post("/tag/batch", json={"texts": []}).json["results"] == []
