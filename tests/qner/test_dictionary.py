import pytest

from qner.entities import Example, Span
from qner.errors import DataError
from qner.tagger import Tagger
from qner.training.fitting import combine
from qner.training.techniques import Settings, trainer


def dictionary(examples=(), **settings):
    return Tagger(trainer("dictionary")(examples, Settings(**settings)))


def spans(tagger, text):
    return [(entity.text, entity.label) for entity in tagger.tag(text)]


def labelled(text, label=None):
    return Example(text, (Span(0, text.index(" is"), label),) if label else ())


def test_lists_need_no_examples_and_the_longest_name_wins():
    tagger = dictionary(names=[("Zurich", "LOC"), ("Zurich Insurance", "ORG")])
    found = spans(tagger, "is ZÜRICH insurance in zurich or zurichberg?")
    assert found == [("ZÜRICH insurance", "ORG"), ("zurich", "LOC")]


def test_a_name_is_learnt_if_it_is_more_often_an_entity_than_not():
    turkey = [labelled("Turkey is far", "LOC"), labelled("turkey is dry")]
    jordan = [labelled("Jordan is here", label) for label in ("PER", "LOC", "LOC", None, None)]
    assert spans(dictionary(turkey + jordan), "turkey or jordan") == [("jordan", "LOC")]


def test_listed_names_beat_patterns_and_patterns_beat_learnt_names():
    tagger = dictionary(
        [labelled("Ada Ltd is big", "PER"), labelled("Old Bob Town is far", "LOC")],
        names=[("Private Ltd", None), ("Bob", "PER")],
        patterns=[(r"\w+ Ltd", "ORG")],
    )
    found = spans(tagger, "Ada Ltd, Private Ltd, Old Bob Town")
    assert found == [("Ada Ltd", "ORG"), ("Bob", "PER")]


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        (r"ACME-\d+", "who runs ACME-12?", ["ACME-12"]),
        (r"\w+ & Co\.", "is Smith & Co. open", ["Smith & Co."]),
        (r"\w+, Inc\.", "is Acme , Inc . open", ["Acme , Inc ."]),
        (r"AT&T", "😀 is AT&T's shop open", ["AT&T"]),
        (r"\w+\.com", "is zorbex.com down?", ["zorbex.com"]),
        (r"\w+'s Diner", "is Mel's Diner open", ["Mel's Diner"]),
        (r"(?<=works at )\w+", "who works at zorbex now", ["zorbex"]),
        (r"^Inc|Incorporated", "Incorporated or Zinc", ["Incorporated"]),
        (r"(?i)zorbex", "ZORBEX, Zorbex", ["ZORBEX", "Zorbex"]),
        (r"Zorbex", "zorbex or Zorbexes", []),
        (r"x*", "a b", []),
    ],
)
def test_patterns_match_whole_words(pattern, text, found):
    assert [e.text for e in dictionary(patterns=[(pattern, "ORG")]).tag(text)] == found


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"patterns": [("(a", "ORG")]}, "not a regular expression"),
        ({"patterns": [("a)(b", "ORG")]}, "not a regular expression"),
        ({"patterns": [("a", "MISC")]}, "Use PER, LOC or ORG"),
        ({"patterns": [(r"(\w|\w\w)+ Ltd\d|(a|aa)+\d", "ORG")]}, "backtracks"),
        ({"names": [("Ada", "MISC")]}, "Use PER, LOC or ORG"),
        ({}, "would be empty"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(DataError, match=message):
        dictionary(**settings)


def test_a_pattern_that_runs_away_on_a_question_is_skipped(caplog):
    tagger = dictionary(names=[("Oslo", "LOC")], patterns=[(r"(z|zz)+\d", "ORG")])
    assert spans(tagger, f"Oslo {'z' * 80} 1") == [("Oslo", "LOC")]
    assert "ran too long" in caplog.text
    assert "Oslo" not in caplog.text


def test_in_a_combination_it_adds_names_and_its_silence_takes_few_away(tiny, examples):
    both = combine([tiny, dictionary(names=[("the blue room", "LOC")])], [])
    assert spans(tiny, "is the blue room free?") == []
    assert spans(both, "is the blue room free?") == [("the blue room", "LOC")]
    texts = [example.text for example in examples]
    alone, combined = (sum(map(len, tagger.tag_batch(texts))) for tagger in (tiny, both))
    assert combined > 0.9 * alone
