"""Turn sentences into tensors, by the same feature code that serves."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from qner.features import Described
from qner.lexicon import Lexicon
from qner.table import Table
from qner.techniques.network import VECTOR_SCALE
from qner.tokens import Sentence
from qner.training.vocabulary import commonest, count_features
from qner.words import WordCache

EMBEDDING_WIDTH = 64


def feature_table(
    sentences: Sequence[Sentence], lexicon: Lexicon, *, features: Sequence[str], most: int
) -> Table:
    """The commonest values of `features`, which are those that get an embedding."""
    return Table.build(commonest(*count_features(sentences, lexicon, features), most=most, least=3))


class Embedder(nn.Module):
    """Gives each word the sum of its features' embeddings, its word vector and its matches.

    In training it hides some of each, so that the network cannot lean on the lexicon.
    """

    def __init__(self, table: Table, lexicon: Lexicon, *, dropout: float) -> None:
        super().__init__()
        self.table, self.lexicon, self.dropout = table, lexicon, dropout
        self.width = EMBEDDING_WIDTH + lexicon.arrays["vectors"].shape[1]
        self.weight = nn.Parameter(torch.randn(len(table.entries), EMBEDDING_WIDTH) * 0.05)
        self._cache = WordCache(lexicon, self._rows)

    def forward(self, sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        hashes, rows = self._cache.look_up(sentences)
        features = torch.from_numpy(rows[..., 1:]).flatten(0, 1)
        vectors = torch.from_numpy(self.lexicon.vectors(rows[..., 0])) * VECTOR_SCALE
        matches = torch.from_numpy(self.lexicon.matches(hashes))
        weights = (features > 0).float()
        if self.training:
            weights = nn.functional.dropout(weights, self.dropout)
            vectors *= torch.rand(*hashes.shape, 1) > self.dropout / 2
            matches *= torch.rand(len(hashes), 1, 1) > self.dropout / 2
        sums = nn.functional.embedding_bag(
            features, self.weight, mode="sum", per_sample_weights=weights
        )
        return torch.cat([sums.view(*hashes.shape, -1), vectors], dim=-1), matches

    def _rows(self, words: Described) -> np.ndarray:
        return np.column_stack([words.rows, self.table.find(words.features)])
