"""What the dictionary, the HMM and the SVM all promise."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qner.artifacts import write_artifact
from qner.entities import Example, Span
from qner.errors import DataError
from qner.scoring import score
from qner.tagger import Tagger
from qner.tags import TAGS
from qner.techniques import build
from qner.tokens import text_to_sentence
from qner.training.fitting import shipped_lexicon
from qner.training.questions import written_questions
from qner.training.techniques import Settings, trainer
from qner.words import width

TECHNIQUES = ["dictionary", "hmm", "svm"]
VARIANTS = [("dictionary", "full"), *((t, f) for t in ("hmm", "svm") for f in ("full", "paper"))]
ADA = Example("who is Ada Lovelace ?", (Span(7, 19, "PER"),))


@pytest.fixture(scope="module")
def train(examples):
    lexicon = shipped_lexicon()
    return lambda technique, features: trainer(technique)(examples, Settings(features, lexicon))


@pytest.fixture(scope="module")
def taggers(train):
    return {variant: Tagger(train(*variant)) for variant in VARIANTS}


@pytest.fixture(scope="module", params=VARIANTS, ids="-".join)
def variant(request):
    return request.param


@pytest.fixture(scope="module")
def tagger(taggers, variant):
    return taggers[variant]


@pytest.fixture(scope="module")
def unseen():
    return written_questions()[7::30]


def f_measure(tagger, examples):
    return score(examples, tagger.tag_batch(e.text for e in examples))["f_measure"]


def spans(tagger, text):
    return [(entity.text, entity.label) for entity in tagger.tag(text)]


def test_learns_its_examples(tagger, examples):
    assert f_measure(tagger, examples) > 0.85


@pytest.mark.parametrize("technique", ["hmm", "svm"])
def test_finds_unseen_names_and_more_with_the_lexicon(taggers, unseen, technique):
    by_rote = f_measure(taggers["dictionary", "full"], unseen)
    paper, full = (f_measure(taggers[technique, name], unseen) for name in ("paper", "full"))
    assert by_rote + 0.1 < paper < full - 0.1


@pytest.mark.parametrize("technique", ["hmm", "svm"])
def test_the_papers_features_keep_no_lexicon(taggers, technique):
    assert taggers[technique, "paper"].weights.lexicon.is_empty


def test_training_is_deterministic(tagger, variant, train):
    np.testing.assert_equal(train(*variant).arrays, tagger.weights.arrays)


def test_round_trips_through_an_artifact(tagger, unseen, tmp_path):
    loaded = write_artifact(tmp_path, "copy", tagger, facts={}, card="").load()
    texts = [example.text for example in unseen]
    assert loaded.tag_batch(texts) == tagger.tag_batch(texts)


def test_the_same_alone_in_a_batch_and_on_threads(tagger, unseen):
    texts = [example.text for example in unseen[:150]]
    with ThreadPoolExecutor(4) as pool:
        alone = [e for found in pool.map(Tagger(tagger.weights).tag, texts) for e in found]
    together = [entity for found in tagger.tag_batch(texts) for entity in found]
    assert alone
    assert [entity[:4] for entity in alone] == [entity[:4] for entity in together]
    assert [e.score for e in alone] == pytest.approx([e.score for e in together], abs=1e-4)


WORDS = st.sampled_from(["New", "York", "bank", "of", "Ada", "?"]) | st.text(max_size=4)


@settings(max_examples=25)
@given(st.lists(st.lists(WORDS, max_size=12).map(" ".join), min_size=1, max_size=4))
def test_scores_are_finite_and_blind_to_neighbours(tagger, texts):
    technique, sentences = build(tagger.weights), list(map(text_to_sentence, texts))
    scores = technique.scores(sentences)
    assert scores.shape == (len(texts), width(sentences), len(TAGS))
    assert np.isfinite(scores).all()
    for row, sentence in zip(scores, sentences, strict=True):
        alone = technique.scores([sentence])[0, 1:-1]
        np.testing.assert_allclose(row[1 : len(alone) + 1], alone, atol=1e-4)


@pytest.mark.parametrize("technique", TECHNIQUES)
@pytest.mark.parametrize("example", [ADA, Example("Oslo", (Span(0, 4, "LOC"),))])
def test_one_example_is_enough_and_no_label_is_made_up(technique, example, unseen):
    tagger = Tagger(trainer(technique)([example], Settings("paper")))
    assert tuple(entity.span for entity in tagger.tag(example.text)) == example.spans
    found = tagger.tag_batch(other.text for other in unseen[:50])
    assert {e.label for entities in found for e in entities} <= {example.spans[0].label}


@pytest.mark.parametrize("technique", ["hmm", "svm"])
def test_without_entities_it_finds_none(technique):
    tagger = Tagger(trainer(technique)([Example("what time is it ?")], Settings()))
    assert tagger.tag(ADA.text) == []


@pytest.mark.parametrize("technique", TECHNIQUES)
@pytest.mark.parametrize("examples", [[], [Example(" ")]])
def test_nothing_to_learn_from_is_refused(technique, examples):
    with pytest.raises(DataError, match="Give"):
        trainer(technique)(examples, Settings())


@pytest.mark.parametrize("technique", TECHNIQUES)
def test_a_very_long_name_does_not_stop_training(technique):
    long = Example(" ".join(["La"] * 40), (Span(0, 119, "LOC"),))
    tagger = Tagger(trainer(technique)([long, ADA], Settings("paper")))
    assert spans(tagger, ADA.text) == [("Ada Lovelace", "PER")]


def test_the_hmm_tells_unknown_words_by_shape_and_suffix():
    stems = ["Abb", "Cor", "Dun", "Elm", "Fal", "Gor", "Hal", "Ips"]
    examples = [Example(f"is {stem.lower()}ish near ?") for stem in stems] + [
        Example(f"is {stem}{suffix} near ?", (Span(3, 9, label),))
        for stem in stems
        for suffix, label in [("ton", "LOC"), ("ski", "PER")]
    ]
    tagger = Tagger(trainer("hmm")(examples, Settings("paper")))
    assert spans(tagger, "is Zorton near ?") == [("Zorton", "LOC")]
    assert spans(tagger, "is Zorski near ?") == [("Zorski", "PER")]
    assert spans(tagger, "is zorish near ?") == []


@pytest.mark.parametrize("distance", [1, 2, 3, 4])
@pytest.mark.parametrize("side", [1, -1], ids=["left", "right"])
def test_the_svm_sees_three_words_on_either_side(distance, side):
    def example(cue, label):
        text = " ".join([cue, *["so"] * (distance - 1), "Lee"][::side])
        return Example(text, (Span(text.index("Lee"), text.index("Lee") + 3, label),))

    pair = [example("meet", "PER"), example("tour", "LOC")]
    tagger = Tagger(trainer("svm")(pair * 10, Settings("paper")))
    assert (f_measure(tagger, pair) == 1) == (distance <= 3)
