import pytest
from hypothesis import given
from hypothesis import strategies as st

from qner.entities import Example, Span
from qner.pieces import WordPieces
from qner.tags import TAGS, example_to_tags, tags_to_spans
from qner.tokens import Casing, casing, fold, text_to_sentence, word_offsets


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Who was Curie's husband?", ["Who", "was", "Curie", "'s", "husband", "?"]),
        ("O’Brien’s", ["O’Brien", "’s"]),
        ("the U.S. flag", ["the", "U.S.", "flag"]),
        ("Paris-based AT&T", ["Paris", "-", "based", "AT", "&", "T"]),
        ("Zu\u0308rich😀", ["Zu\u0308rich", "😀"]),
        ("Lis\xadbon\u00a0\u200bnow", ["Lis\xadbon", "now"]),
        ("a\0b\nc", ["a", "b", "c"]),
        (" \t", []),
    ],
)
def test_words(text, words):
    assert text_to_sentence(text).words == words


@given(st.text(st.characters()))
def test_offsets_lead_to_the_words(text):
    offsets = word_offsets(text)
    slices = [text[a:b] for a, b in zip(offsets[::2], offsets[1::2], strict=True)]
    assert slices == text_to_sentence(text).words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("who runs nokia", Casing.NONE),
        ("WHO RUNS NOKIA", Casing.NONE),
        ("Who Runs Nokia", Casing.NONE),
        ("Who runs nokia", Casing.FIRST),
        ("Who runs Nokia", Casing.MIXED),
    ],
)
def test_casing(text, expected):
    assert casing(text) is expected


@pytest.mark.parametrize(
    ("word", "folded"),
    [
        ("Zürich", "zurich"),
        ("Zu\u0308rich", "zurich"),
        ("ŁÓDŹ", "lodz"),
        ("ＩＢＭ", "ibm"),
        ("’s", "'s"),
    ],
)
def test_fold(word, folded):
    assert fold(word) == folded


def test_spans_become_tags_and_come_back():
    tags = example_to_tags(Example("Ada King left Peru", (Span(0, 8, "PER"), Span(14, 17, "LOC"))))
    assert [TAGS[tag] for tag in tags] == ["B-PER", "L-PER", "O", "U-LOC"]
    assert list(tags_to_spans(tags)) == [(0, 2, "PER"), (3, 4, "LOC")]


def test_words_are_cut_into_the_longest_pieces():
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "who", "zor", "z", "##bex"]
    pieces, owners, firsts = WordPieces(vocabulary).encode(["Who", "Zorbex", "😀"])
    assert [vocabulary[i] for i in pieces] == ["[CLS]", "who", "zor", "##bex", "[UNK]", "[SEP]"]
    assert owners.tolist() == [0, 1, 2, 2, 3, 4]
    assert firsts.tolist() == [0, 1, 2, 4, 5]
