from itertools import pairwise, product

import numpy as np
import pytest

from qner.decoding import Decoder
from qner.tags import EDGE, TAGS, legal_transitions, tags_to_spans
from qner.tokens import Casing, Sentence


def sentence(length):
    return Sentence(["x"] * length, Casing.NONE)


def every_path(scores, transitions, length):
    """Each sequence of tags with its probability, the slow way."""
    paths = np.array(list(product(range(len(TAGS)), repeat=length)))
    states = np.pad(paths, ((0, 0), (1, 1)), constant_values=EDGE).T
    totals = scores[np.arange(1, length + 1), paths].sum(axis=1)
    odds = np.exp(totals + sum(transitions[a, b] for a, b in pairwise(states)))
    return paths[odds > 0], odds[odds > 0] / odds.sum()


@pytest.mark.parametrize("seed", range(8))
def test_probabilities_are_those_of_counting_every_path(seed):
    random = np.random.default_rng(seed)
    transitions = legal_transitions() + random.normal(size=(EDGE + 1, EDGE + 1))
    lengths = [4, 0, 2, 1]
    scores = random.normal(scale=3, size=(len(lengths), 9, len(TAGS)))
    decoder, sentences = Decoder(transitions), list(map(sentence, lengths))
    marginals, spans = decoder.marginals(sentences, scores), list(decoder.spans(sentences, scores))
    assert spans
    for row in 0, 2, 3:
        exact = {}
        paths, odds = every_path(scores[row], transitions, lengths[row])
        for path, probability in zip(paths, odds, strict=True):
            for span in tags_to_spans(path):
                exact[span] = exact.get(span, 0) + probability
        found = {tuple(span): p for at, *span, p in spans if at == row}
        assert found == pytest.approx({span: exact[span] for span in found})
        assert {span for span, p in exact.items() if p > 0.5} <= set(found)
        assert marginals[row, 1] == pytest.approx(np.bincount(paths[:, 0], odds, len(TAGS)))


def test_long_and_extreme_scores_stay_in_range():
    scores = np.random.default_rng(0).normal(scale=1000, size=(1, 3002, len(TAGS)))
    marginals = Decoder(legal_transitions()).marginals([sentence(3000)], scores)
    assert marginals[0, 1:-1].sum(axis=1) == pytest.approx(1)
