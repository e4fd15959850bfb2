"""A small transformer in int8, which is slow and knows much. It serves behind a cascade."""

from functools import cached_property

import numpy as np

from qner.pieces import WordPieces
from qner.techniques.network import Network
from qner.tokens import Sentence


class Transformer(Network):
    _CACHED_WORDS = 2000  # Beside the network, a word costs next to nothing.

    def _extra_inputs(self, sentence: Sentence) -> dict[str, np.ndarray]:
        pieces, owners, firsts = self._pieces.encode(sentence.words)
        return {"pieces": pieces[None], "owners": owners[None], "firsts": firsts[None]}

    @cached_property
    def _pieces(self) -> WordPieces:
        return WordPieces(self._arrays["pieces.txt"].tobytes().decode().split("\n"))
