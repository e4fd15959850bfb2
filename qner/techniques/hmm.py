"""A hidden Markov model whose states are tags, with a model of words that it has never seen."""

from collections.abc import Sequence

import numpy as np

from qner.features import FEATURES, Described
from qner.table import Table
from qner.tags import legal_transitions
from qner.techniques import Weights
from qner.tokens import Sentence
from qner.words import WordCache

SHAPE = FEATURES.index("shape")


class Hmm:
    """A tag emits a lowercase word, its shape, and the lexicon's matches that cover it.

    By Bayes' rule, it emits each in proportion to P(tag | that) / P(tag). For a word, this comes
    from its counts, smoothed by a guess from its clues. An unknown word has only the guess.
    """

    def __init__(self, weights: Weights) -> None:
        arrays = weights.arrays
        self.transitions = arrays["transitions"] + legal_transitions()
        self._lexicon, self._matches = weights.lexicon, arrays["matches"]
        self._tables = {
            name: (Table(arrays[f"{name}_table"]), arrays[name])
            for name in ("counts", "clues", "shapes")
        }
        self._prior, self._novelty = arrays["prior"], arrays["novelty"]
        self._smoothing = weights.params["smoothing"]
        self._words = WordCache(weights.lexicon, self._emissions)

    def scores(self, sentences: Sequence[Sentence]) -> np.ndarray:
        hashes, emissions = self._words.look_up(sentences)
        return emissions + self._lexicon.matches(hashes).astype(np.float32) @ self._matches

    def _emissions(self, words: Described) -> np.ndarray:
        guess = self._novelty * np.exp(self._find("clues", words.features).sum(axis=1, dtype=float))
        guess /= guess.sum(axis=1, keepdims=True)
        counts = self._find("counts", words.hashes) + self._smoothing * guess
        shapes = self._find("shapes", words.features[:, SHAPE])
        return (np.log(counts / self._prior) + shapes).astype(np.float32)

    def _find(self, name: str, hashes: np.ndarray) -> np.ndarray:
        table, rows = self._tables[name]
        return rows.take(table.find(hashes), axis=0)
