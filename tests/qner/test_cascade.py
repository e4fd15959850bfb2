import numpy as np
import pytest

from qner.tags import TAGS, legal_transitions
from qner.techniques import Weights, cascade
from qner.tokens import text_to_sentence
from qner.words import width


class Scripted:
    """Takes each word for the probability that it is outside any name."""

    transitions = legal_transitions()

    def __init__(self, fixed=None):
        self.fixed, self.asked = fixed, []

    def scores(self, sentences):
        self.asked += [words for words, _ in sentences]
        scores = np.full((len(sentences), width(sentences), len(TAGS)), -9.0)
        for row, (words, _) in zip(scores, sentences, strict=True):
            row[1 : len(words) + 1, 0] = np.log([int(self.fixed or word) / 100 for word in words])
        return scores


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(cascade, "build", lambda part: part)
    parts = Scripted(), Scripted(fixed=100)
    return cascade.Cascade(Weights("cascade", {"sure": 0.9, "share": 0.5}, parts=parts))


def test_only_doubtful_questions_get_a_second_opinion(model):
    scores = model.scores([text_to_sentence(text) for text in ("95", "99 64 99", "")])
    assert model.parts[1].asked == [["99", "64", "99"]]
    assert np.exp(scores[:2, 1:3, 0]).round(2).tolist() == [[0.95, 0], [0.99, 0.8]]


@pytest.mark.parametrize("place", [0, 100, 199])
def test_a_long_question_is_asked_about_around_its_worst_word(model, place):
    words = ["99"] * 200
    words[place] = "64"
    scores = model.scores([text_to_sentence(" ".join(words))])
    assert list(map(len, model.parts[1].asked)) == [cascade.WINDOW]
    assert np.exp(scores[0, place + 1, 0]) == pytest.approx(0.8)
