"""Choose the features that are common enough to get weights."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from qner.features import FEATURES, describe
from qner.lexicon import Lexicon
from qner.tokens import Sentence


def count_features(
    sentences: Sequence[Sentence], lexicon: Lexicon, features: Sequence[str] = FEATURES
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct hashes of `features` in `sentences`, and how often each occurs."""
    words = Counter((word, casing) for words, casing in sentences for word in words)
    hashes = describe(list(words), lexicon).features[:, [FEATURES.index(f) for f in features]]
    distinct, which = np.unique(hashes, return_inverse=True)
    return distinct, np.bincount(which.ravel(), np.repeat(list(words.values()), len(features)))


def commonest(hashes: np.ndarray, counts: np.ndarray, *, most: int, least: int = 1) -> np.ndarray:
    return hashes[np.argsort(-counts, kind="stable")[: min(most, (counts >= least).sum())]]
