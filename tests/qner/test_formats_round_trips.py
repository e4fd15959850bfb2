from contextlib import suppress

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qner.entities import LABELS, Entity, Example, Span
from qner.errors import DataError
from qner.formats import FORMATS, parse_examples, parse_names, write_examples
from qner.offsets import UNITS
from qner.replies import entities_to_reply

WORDS = ["Ada", "O", "B-PER", "#", "1", "<", ">", "&amp;", "'s", "U.S.", "😀", "é", "-DOCSTART-"]
MARKUP = ["<PER>", "</PER>", "<b>", "</b>", "# text = ", '{"', "\ufeff", "\n", "\r", "\u200b"]
PLAIN = st.sampled_from([*WORDS, " ", "  ", "\t", "\xa0", "\u2028"])
WILD = PLAIN | st.sampled_from(MARKUP) | st.text(max_size=3)


@st.composite
def example(draw, pieces):
    text, spans = "", []
    for piece, label in draw(st.lists(st.tuples(pieces, st.sampled_from([None, *LABELS])))):
        if label and piece and piece == piece.strip():
            spans.append(Span(len(text), len(text) + len(piece), label))
        text += piece
    return Example(text if text.strip() else "?", tuple(spans))


def round_trip(examples, format):
    data = "".join(write_examples(examples, format)).encode()
    return parse_examples(data, source="written", format=format).examples


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=60)
@given(st.lists(example(PLAIN), min_size=1, max_size=3))
def test_examples_round_trip(format, examples):
    examples = [Example("Ada", (Span(0, 3, "PER"),)), *examples]
    assert round_trip(examples, format) == examples


@pytest.mark.parametrize("format", FORMATS)
@given(example(WILD))
def test_any_example_round_trips_or_is_refused_by_the_writer(format, example):
    try:
        list(write_examples([example], format))
    except DataError:
        assert format != "jsonl"
    else:
        examples = [example, Example("Ada", (Span(0, 3, "PER"),))]
        assert round_trip(examples, format) == examples


@given(example(WILD), st.sampled_from(UNITS))
def test_a_reply_is_a_golden_row(example, unit):
    entities = [Entity(example.text[a:b], label, a, b, 1.0) for a, b, label in example.spans]
    data = orjson.dumps(entities_to_reply(example.text, entities, unit))
    assert parse_examples(data, source="reply").examples == [example]


@pytest.mark.parametrize(
    ("format", "text", "cause"),
    [
        ("xml", "What does <PER> mean?", "markup"),
        ("xml", "Is <b>this</b> bold?", "markup"),
        ("xml", "Who?\nWhy?", r"'\\n'"),
        ("conll", "Who?\rWhy?", r"'\\r'"),
        ("conll", "\u200b", "0 words"),
    ],
)
def test_refusals_give_the_cause_and_the_remedy(format, text, cause):
    with pytest.raises(DataError, match=f"cannot be written as {format}: .*{cause}.*Use jsonl"):
        list(write_examples([Example(text)], format))


KEYS = "text entities spans label labels start end data annotations result value examples offsets"
JSON = st.recursive(
    st.sampled_from([None, True, 0, 1, 2, 1e300, "", "PER", "é😀", "utf8"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=10,
)


@given(st.binary() | JSON.map(orjson.dumps) | st.lists(WILD).map(lambda s: "".join(s).encode()))
def test_any_bytes_give_sound_examples_or_a_data_error(data):
    with suppress(DataError):
        assert all(label in (None, *LABELS) for _, label in parse_names(data, source="any"))
    for format in (None, *FORMATS):
        with suppress(DataError):
            for text, spans in parse_examples(data, source="any", format=format).examples:
                edges = [0, *(edge for span in spans for edge in span[:2]), len(text)]
                assert edges == sorted(edges)
