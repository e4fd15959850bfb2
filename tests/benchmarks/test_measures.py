"""The benchmarks must be fair to the peers, and must report what they measured."""

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.accuracy import Answer, calibration_error, f1
from benchmarks.peers import PEERS
from benchmarks.picture import draw
from benchmarks.predictions import peer_entities
from benchmarks.speed import EMPTY, goals
from benchmarks.tables import DOCS, figure, publish
from benchmarks.variants import invent_names, recase, title
from qner.entities import Entity, Example, Span
from qner.formats import parse_examples
from qner.lexicon import Lexicon
from qner.training.lexicon import Name, add_names


def example(line):
    return parse_examples(line.encode(), source="test", format="xml").examples[0]


def names(text, spans):
    return [(text[span.start : span.end], span.label) for span in spans]


class Greedy:
    """A peer that takes every text for one name."""

    key = "greedy"

    def __init__(self):
        self.asked = []

    def guess(self, texts):
        self.asked += texts
        return [[Span(0, len(text), "ORG")] for text in texts]

    def spans(self, text, guesses):
        return guesses


@pytest.mark.parametrize(
    ("golden", "found"),
    [
        ("the <ORG>Quills</ORG>'", "Quills"),
        ("The <ORG>Zorbex</ORG> 's", "Zorbex"),
        ("<ORG>The Zorbex’s</ORG>", "The Zorbex’s"),
        ("Theatres", "Theatres"),
    ],
)
def test_a_peers_span_is_trimmed_unless_it_is_right(tmp_path, golden, found):
    [[entity]] = peer_entities(Greedy(), [example(golden)], cache=tmp_path)
    assert entity.text == found


def test_a_peer_is_asked_about_a_text_once(tmp_path):
    peer, short, long = Greedy(), Example("ab"), Example("abcd")
    peer_entities(peer, [long, long], cache=tmp_path)
    found = peer_entities(peer, [long, short], cache=tmp_path)
    assert peer.asked == ["abcd", "ab"]
    assert [entity.end for [entity] in found] == [4, 2]


def test_bert_names_are_whole_words_tagged_by_their_first_pieces():
    text = "Is Zorbex's Al Quill Jo in the U.S. Dutch"
    pieces = [(3, 5, "B-ORG"), (5, 9, "B-PER"), (12, 14, "B-PER"), (15, 17, "I-PER")]
    pieces += (21, 23, "B-PER"), (31, 32, "I-LOC"), (36, 41, "B-MISC")
    spans = PEERS["BERT cased"].spans(text, [Span(*piece) for piece in pieces])
    assert names(text, spans) == [
        ("Zorbex", "ORG"),
        ("Al Quill", "PER"),
        ("Jo", "PER"),
        ("U.S.", "LOC"),
    ]


def test_spacys_labels_are_mapped_or_dropped():
    guesses = [Span(0, 1, label) for label in ("PERSON", "GPE", "FAC", "NORP", "LOC", "ORG")]
    labels = [span.label for span in PEERS["spaCy sm"].spans("x", guesses)]
    assert labels == ["PER", "LOC", "LOC", "LOC", "ORG"]


@given(st.lists(st.text("aßİŉZ", min_size=1), min_size=3, max_size=3))
def test_spans_follow_a_change_of_case(words):
    original = example("{} <PER>{}</PER> {}".format(*words))
    for change in str.lower, str.upper:
        assert names(*recase(original, change)) == [(change(words[1]), "PER")]


def test_title_case_leaves_a_possessive_small():
    assert title("who is the USA's 'best' co-pilot") == "Who Is The Usa's 'Best' Co-Pilot"


def test_invented_names_keep_their_shape_and_avoid_the_lexicon():
    original = example("Is <PER>Ann Lee</PER> at <ORG>Bank of Peru</ORG> in <LOC>Peru</LOC>?")
    invented = invent_names(original, [])
    (person, _), (firm, _), place = names(*invented)
    assert invented == invent_names(original, [])
    assert invented.text == f"Is {person} at {firm} in Peru?"
    assert person.istitle() and not {"Ann", "Lee"} & {*person.split()}
    assert firm.startswith("Bank of ") and "Peru" not in firm
    assert place == ("Peru", "LOC")
    surname = person.split()[1]
    lexicon = add_names(Lexicon.empty(), [Name(surname, "person")])
    assert surname not in invent_names(original, [lexicon]).text


def test_scores_by_type_and_calibration():
    golden = example("<PER>a</PER> <ORG>b</ORG>")
    found = [Entity("a", "PER", 0, 1, 1.0), Entity("b", "LOC", 2, 3, 0.6)]
    answers = [Answer(golden, found)]
    assert f1(answers) == "50.0 (50.0–50.0)"
    assert f1(answers, ["PER"]) == "100.0 (100.0–100.0)"
    assert calibration_error(answers) == pytest.approx(0.3)


def test_a_missed_goal_is_marked_and_an_unmeasured_one_is_blank():
    results = {"fast": {"rate": 60.0, "two_megabytes": 99.0}, EMPTY: {"rate": 100.0}}
    found = dict(goals(results, "fast"))
    assert found["`/tag` ÷ the empty route, our worker"] == "0.600 (goal 0.7, missed)"
    assert found["Two workers: PSS, MB"] == "99.0 (goal under 350)"
    assert found["Batch ÷ spaCy sm"] == "– (goal 20)"
    assert [figure(value) for value in (99.97, 12_345, 0.01234)] == ["100", "12,300", "0.0123"]


@pytest.mark.parametrize(
    ("page", "tables"),
    [
        ("accuracy.md", ["questions", "free-text", "ours", "types"]),
        ("speed.md", ["rates", "goals", "scaling"]),
    ],
)
def test_tables_are_rewritten_in_place(tmp_path, page, tables):
    copy = tmp_path / page
    copy.write_bytes((DOCS / page).read_bytes())
    publish(dict.fromkeys(tables, "| old |"), copy)
    before = copy.read_bytes()
    publish(dict.fromkeys(tables, "| new |"), copy)
    assert before.count(b"| old |") == len(tables)
    assert copy.read_bytes() == before.replace(b"| old |", b"| new |")
    with pytest.raises(click.ClickException, match="markers"):
        publish({"other": ""}, copy)


def test_the_picture_is_drawn(tmp_path):
    draw({"fast": (900, 90), "A peer": (10, 80)}, 2000, tmp_path / "picture.png")
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")
