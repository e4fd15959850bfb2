"""A quick model that asks a slow one for a second opinion when it is in doubt."""

from collections.abc import Sequence

import numpy as np

from qner.decoding import word_mask
from qner.techniques import Weights, build
from qner.tokens import Sentence

# The slow model reads this many words at most, which bounds the cost of any one question.
WINDOW = 48


class Cascade:
    """The quick model's scores must be log probabilities.

    It is in doubt where a word's best tag is less likely than `sure`. The slow model then gets
    `share` of the say.
    """

    def __init__(self, weights: Weights) -> None:
        self._quick, self._slow = self.parts = list(map(build, weights.parts))
        self._sure, self._share = np.log(weights.params["sure"]), weights.params["share"]
        self.transitions = self._quick.transitions

    def scores(self, sentences: Sequence[Sentence]) -> np.ndarray:
        scores = self._quick.scores(sentences)
        sureness = scores.max(axis=2) * word_mask(sentences, scores.shape[1])
        for row in np.flatnonzero(sureness.min(axis=1) < self._sure).tolist():
            words, casing = sentences[row]
            first = max(0, min(int(sureness[row].argmin()) - WINDOW // 2, len(words) - WINDOW))
            opinion = self._slow.scores([Sentence(words[first : first + WINDOW], casing)])[0, 1:-1]
            doubted = scores[row, first + 1 : first + 1 + len(opinion)]
            doubted += self._share * (opinion - doubted)
        return scores
