"""A CRF's features as rows of its table, which is the form that its trainers need."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qner.features import Described
from qner.lexicon import EDGE_HASH, MATCH_WIDTH, Lexicon
from qner.table import Table
from qner.tags import EDGE, TAGS
from qner.techniques import Weights
from qner.techniques.crf import pair_hashes
from qner.tokens import Sentence
from qner.training.vocabulary import commonest, count_features
from qner.words import WordCache, batches


class Evidence(NamedTuple):
    """By sentence and column. `rows` has one for each of `FEATURES`, and then the word pair's."""

    rows: np.ndarray
    vectors: np.ndarray
    matches: np.ndarray


class EvidenceReader:
    def __init__(self, crf: Weights) -> None:
        self._table, self._lexicon = Table(crf.arrays["table"]), crf.lexicon
        self._words = WordCache(crf.lexicon, self._rows)

    def read(self, sentences: Sequence[Sentence]) -> Evidence:
        hashes, rows = self._words.look_up(sentences)
        vectors = self._lexicon.vectors(rows[..., -1])
        rows[:, :-1, -1] = self._table.find(pair_hashes(hashes))
        return Evidence(rows, vectors, self._lexicon.matches(hashes))

    def _rows(self, words: Described) -> np.ndarray:
        return np.column_stack([self._table.find(words.features), words.rows]).astype(np.int32)


def blank_crf(
    sentences: Sequence[Sentence], lexicon: Lexicon, *, reach: int, words: int, pairs: int
) -> Weights:
    """A CRF with no weight yet on the commonest `words` word features and `pairs` word pairs."""
    features = commonest(*count_features(sentences, lexicon), most=words)
    table = Table.build(
        np.append(features, commonest(*_count_pairs(sentences), most=pairs, least=2))
    )
    window = (2 * reach + 1, len(TAGS))
    arrays = {
        "table": table.entries,
        "windows": np.zeros((len(table.entries), *window), np.int16),
        "vectors": np.zeros((lexicon.arrays["vectors"].shape[1], np.prod(window)), np.float32),
        "matches": np.zeros((MATCH_WIDTH, len(TAGS)), np.float32),
        "transitions": np.zeros((EDGE + 1, EDGE + 1), np.float32),
    }
    return Weights("crf", {}, arrays, lexicon)


def keep_rows(crf: Weights, wanted: np.ndarray) -> Weights:
    """Forget the features whose rows are not `wanted`."""
    keys, rows = Table(crf.arrays["table"]).items()
    kept = {
        "table": Table.build(keys[wanted[rows]]).entries,
        "windows": crf.arrays["windows"][np.append(0, rows[wanted[rows]])],
    }
    return replace(crf, arrays={**crf.arrays, **kept})


def _count_pairs(sentences: Sequence[Sentence]) -> tuple[np.ndarray, np.ndarray]:
    cache = WordCache(Lexicon.empty(), lambda words: words.rows)
    found = []
    for batch in batches(range(len(sentences)), [len(words) for words, _ in sentences], 20_000):
        hashes, _ = cache.look_up([sentences[i] for i in batch])
        # Two edges are padding. They get no weight, or a batch's width would sway its scores.
        edges = hashes == EDGE_HASH
        found.append(pair_hashes(hashes)[~(edges[:, :-1] & edges[:, 1:])])
    return np.unique(np.concatenate(found), return_counts=True)
