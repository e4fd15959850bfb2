"""A small transformer in int8, which is slow and knows much. It serves behind a cascade."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from qner.pieces import WordPieces
from qner.tags import TAGS
from qner.techniques.network import Network
from qner.tokens import Sentence
from qner.words import width


class Transformer(Network):
    _CACHED_WORDS = 2000  # Beside the network, a word costs next to nothing.

    def scores(self, sentences: Sequence[Sentence]) -> np.ndarray:
        scores = np.zeros((len(sentences), width(sentences), len(TAGS)), np.float32)
        # One at a time: int8 scales follow the input, so batch mates would sway each other.
        for row, sentence in zip(scores, sentences, strict=True):
            pieces, owners, firsts = self._pieces.encode(sentence.words)
            row[: len(firsts)] = self._run(
                *self._words.look_up([sentence]),
                pieces=pieces[None],
                owners=owners[None],
                firsts=firsts[None],
            )
        return scores

    @cached_property
    def _pieces(self) -> WordPieces:
        return WordPieces(self._arrays["pieces.txt"].tobytes().decode().split("\n"))
