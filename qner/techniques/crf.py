"""A linear-chain conditional random field over hashed features."""

from collections.abc import Sequence

import numpy as np

from qner.features import Described
from qner.table import Table
from qner.tags import TAGS, legal_transitions
from qner.techniques import Weights
from qner.tokens import Sentence
from qner.words import WordCache

# Feature weights are stored as 16-bit multiples of this.
UNIT = np.float32(1 / 1024)
_PAIR_FACTOR = np.uint64(0xC2B2AE3D27D4EB4F)


def pair_hashes(hashes: np.ndarray) -> np.ndarray:
    """A feature for each column but the last: its word together with the next."""
    return hashes[:, :-1] * _PAIR_FACTOR + hashes[:, 1:]


def spread(windows: np.ndarray) -> np.ndarray:
    """Sum what each column says of itself and of the columns on either side."""
    reach = windows.shape[2] // 2
    scores = windows[:, :, reach].copy()
    for distance in range(1, reach + 1):
        scores[:, distance:] += windows[:, :-distance, reach + distance]
        scores[:, :-distance] += windows[:, distance:, reach - distance]
    return scores


class Crf:
    """A feature's weights are a window: a row of tags for each word in reach, left to right.

    So all that a word says of its neighbours is summed once, when the word is first seen.
    """

    def __init__(self, weights: Weights) -> None:
        arrays = weights.arrays
        self.transitions = arrays["transitions"] + legal_transitions()
        self._lexicon, self._table = weights.lexicon, Table(arrays["table"])
        self._windows, self._vectors = arrays["windows"], arrays["vectors"]
        self._matches = arrays["matches"]
        self._words = WordCache(weights.lexicon, self._word_windows)

    def scores(self, sentences: Sequence[Sentence]) -> np.ndarray:
        hashes, windows = self._words.look_up(sentences)
        windows[:, :-1] += self._windows.take(self._table.find(pair_hashes(hashes)), axis=0)
        matches = self._lexicon.matches(hashes.ravel()).astype(np.float32)
        return spread(windows) * UNIT + (matches @ self._matches).reshape(*hashes.shape, len(TAGS))

    def _word_windows(self, words: Described) -> np.ndarray:
        features = self._windows.take(self._table.find(words.features), axis=0)
        vectors = self._lexicon.vectors(words.rows) @ self._vectors / UNIT
        return features.sum(axis=1, dtype=np.float32) + vectors.reshape(features[:, 0].shape)
