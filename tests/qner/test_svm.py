import numpy as np
import pytest

from qner.decoding import Decoder
from qner.entities import LABELS
from qner.lexicon import LONGEST_NAME
from qner.tags import legal_transitions
from qner.techniques.svm import HOPELESS, margins_to_scores
from qner.tokens import text_to_sentence


def decode(*segments):
    margins = np.full((14, LONGEST_NAME, len(LABELS)), HOPELESS, np.float32)
    for first, stop, label, margin in segments:
        margins[first + 1, stop - first - 1, LABELS.index(label)] = margin
    sentence, scores = text_to_sentence("word " * 12), margins_to_scores(margins)[None]
    return [span[1:] for span in Decoder(legal_transitions()).spans([sentence], scores)]


@pytest.mark.parametrize("length", range(1, LONGEST_NAME + 1))
def test_a_positive_margin_makes_a_span_that_grows_likelier_with_it(length):
    assert decode((2, 2 + length, "ORG", -0.05)) == []
    found = [span for m in (0.05, 0.3, 1, 2) for span in decode((2, 2 + length, "ORG", m))]
    assert [span[:3] for span in found] == [(2, 2 + length, "ORG")] * 4
    probabilities = [span[3] for span in found]
    assert probabilities[0] == pytest.approx(0.574, abs=0.005)
    assert (np.diff(probabilities) > 0).all()


@pytest.mark.parametrize("rival", [(1, 3, "LOC"), (2, 3, "PER"), (0, 5, "ORG"), (2, 4, "PER")])
def test_of_overlapping_segments_the_wider_margin_wins(rival):
    assert [span[:3] for span in decode((1, 3, "PER", 1), (*rival, 0.4))] == [(1, 3, "PER")]
    assert [span[:3] for span in decode((1, 3, "PER", 0.4), (*rival, 1))] == [rival]
