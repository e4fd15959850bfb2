"""A small recurrent network, taught by a transformer."""

from collections.abc import Sequence

import numpy as np

from qner.techniques.network import Network
from qner.tokens import Sentence


class Bilstm(Network):
    def scores(self, sentences: Sequence[Sentence]) -> np.ndarray:
        lengths = np.array([len(words) + 2 for words, _ in sentences], np.int32)
        return self._run(*self._words.look_up(sentences), lengths=lengths)
