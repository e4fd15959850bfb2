"""Several models as one: a weighted sum of their scores."""

from collections.abc import Sequence

import numpy as np

from qner.techniques import Weights, build
from qner.tokens import Sentence


class Combination:
    def __init__(self, weights: Weights) -> None:
        self.parts = list(map(build, weights.parts))
        self._shared = list(zip(weights.params["shares"], self.parts, strict=True))
        self.transitions = np.sum([share * p.transitions for share, p in self._shared], axis=0)

    def scores(self, sentences: Sequence[Sentence]) -> np.ndarray:
        return np.sum([share * part.scores(sentences) for share, part in self._shared], axis=0)
