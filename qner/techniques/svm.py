"""A linear support vector machine for each label, which classifies whole segments."""

from collections.abc import Sequence

import numpy as np

from qner.entities import LABELS
from qner.features import Described
from qner.lexicon import LONGEST_NAME
from qner.table import Table
from qner.tags import TAGS, legal_transitions
from qner.techniques import Weights
from qner.techniques.segments import SegmentReader, grid_to_ring, sum_votes, within_sentence
from qner.tokens import Sentence
from qner.words import WordCache

# The log odds of a margin of 1, before calibration.
SHARPNESS = 6.0
# The margin of a segment that cannot be a name.
HOPELESS = -3.0
_LENGTHS = np.arange(1, LONGEST_NAME + 1, dtype=np.float32)[:, None]


class Svm:
    """A word feature has a weight for each role and label, summed when a word is first seen."""

    def __init__(self, weights: Weights) -> None:
        arrays = weights.arrays
        self.transitions = legal_transitions()
        self._lexicon, self._reader = weights.lexicon, SegmentReader(weights.lexicon)
        self._word_table, self._votes = Table(arrays["word_table"]), arrays["votes"]
        self._segment_table, self._segments = Table(arrays["segment_table"]), arrays["segments"]
        self._matches, self._bias = arrays["matches"], arrays["bias"]
        self._words = WordCache(weights.lexicon, self._word_votes)

    def scores(self, sentences: Sequence[Sentence]) -> np.ndarray:
        scores = margins_to_scores(self.margins(sentences))
        return scores.reshape(len(sentences), -1, len(TAGS))[:, :-1]

    def margins(self, sentences: Sequence[Sentence]) -> np.ndarray:
        """By segment and label. A positive margin says that the segment is such a name."""
        hashes, features = self._reader.read(sentences)
        votes = grid_to_ring(self._words.look_up(sentences)[1])
        votes += np.tensordot(self._lexicon.matches(hashes).astype(np.float32), self._matches, 1)
        real = within_sentence(hashes)
        whole = self._segments.take(self._segment_table.find(features[real].T), axis=0).sum(axis=0)
        margins = np.full((*real.shape, len(LABELS)), HOPELESS, np.float32)
        margins[real] = sum_votes(votes)[real] + whole + self._bias
        return margins

    def _word_votes(self, words: Described) -> np.ndarray:
        return self._votes.take(self._word_table.find(words.features), axis=0).sum(axis=1)


def margins_to_scores(margins: np.ndarray) -> np.ndarray:
    """Give each tag of each cell the margin of the best segment that would put it there.

    A name's words share its margin, so that its odds against "outside" do not grow with its
    length. A negative margin is not shared, or long segments would all look like near misses.
    """
    shares = np.minimum(margins, margins / _LENGTHS)
    # For each number of further words, the best segment that has at least so many.
    longer = np.maximum.accumulate(shares[:, ::-1], axis=1)[:, ::-1]
    inner, last = np.full((2, len(margins), len(LABELS)), HOPELESS, np.float32)
    for extra in range(1, LONGEST_NAME):
        np.maximum(last[extra:], shares[:-extra, extra], out=last[extra:])
        if extra + 1 < LONGEST_NAME:
            np.maximum(inner[extra:], longer[:-extra, extra + 1], out=inner[extra:])
    scores = np.zeros((len(margins), len(TAGS)), np.float32)
    scores[:, 1:] = np.stack([longer[:, 1], inner, last, shares[:, 0]], 2).reshape(len(margins), -1)
    return scores.clip(HOPELESS) * SHARPNESS
