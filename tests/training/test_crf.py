import numpy as np
import pytest
from sklearn_crfsuite import CRF

from qner.decoding import Decoder
from qner.entities import Example, Span
from qner.lexicon import Lexicon
from qner.scoring import score
from qner.tagger import Tagger
from qner.tags import TAGS, legal_transitions
from qner.techniques import build
from qner.training.lessons import examples_to_lessons
from qner.training.lexicon import Name, add_names
from qner.training.techniques import Settings
from qner.training.techniques.crf import copy_weights, sentences_to_attributes, train
from qner.training.techniques.evidence import blank_crf
from qner.training.techniques.refinement import Refiner


@pytest.fixture(scope="module")
def lexicon(examples):
    kinds = {"PER": "person", "LOC": "place", "ORG": "org"}
    names = [Name(e.text[a:b], kinds[label]) for e in examples[::2] for a, b, label in e.spans]
    return add_names(Lexicon.empty(), names)


@pytest.mark.parametrize(("features", "reach"), [("full", 2), ("paper", 3)])
def test_our_decoder_agrees_with_crfsuite(examples, lexicon, features, reach, tmp_path):
    lessons = examples_to_lessons(examples)
    sentences = [lesson.sentence for lesson in lessons]
    blank = blank_crf(sentences, lexicon, reach=reach, words=10**5, pairs=10**5)
    attributes = list(sentences_to_attributes(sentences, blank, features))
    crfsuite = CRF(max_iterations=20, model_filename=str(tmp_path / "crf"))
    crfsuite.fit(attributes[50:], [[TAGS[tag] for tag in x.tags] for x in lessons[50:]])

    weights = copy_weights(crfsuite, blank)
    scores = build(weights).scores(sentences[:50])
    ours = Decoder(weights.arrays["transitions"]).marginals(sentences[:50], scores)
    for row, words in zip(ours, crfsuite.predict_marginals(attributes[:50]), strict=True):
        theirs = np.array([[word.get(tag, 0) for tag in TAGS] for word in words])
        assert row[1 : len(words) + 1] == pytest.approx(theirs, abs=0.005)


def test_training_is_deterministic(examples):
    one, two = (train(examples[:60], Settings(seed=7)).arrays for _ in range(2))
    assert all(np.array_equal(one[name], two[name]) for name in one)


def test_text_that_would_break_crfsuite_is_learnt():
    texts = [f"ask {odd} Zed now" for odd in ("\0", "\n", "\ud83d", "\t", ":")]
    tagger = Tagger(train([Example(text, (Span(6, 9, "PER"),)) for text in texts], Settings()))
    assert [[e.text for e in found] for found in tagger.tag_batch(texts)] == [["Zed"]] * 5


def test_the_refiner_learns_and_can_be_cut_down(examples, lexicon):
    lessons = examples_to_lessons(examples)
    blank = blank_crf([x.sentence for x in lessons], lexicon, reach=2, words=9999, pairs=999)
    refiner = Refiner(blank, legal_transitions(), dropout=0.1, seed=0)
    for i in range(80):
        refiner.step(lessons[i % 10 :: 10], 0.2)
    weights = refiner.weights(most=3000)
    assert len(weights.arrays["windows"]) <= 3001
    assert score(examples, Tagger(weights).tag_batch(e.text for e in examples))["f_measure"] > 0.95
