"""Cut words into the pieces that a BERT-style transformer reads."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from qner.tokens import fold

MOST_PIECES_A_WORD = 8
_LONGEST_PIECE = 20
_PART = re.compile(r"[^\W_]+|.")


class WordPieces:
    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._ids = {piece: i for i, piece in enumerate(vocabulary)}

    def encode(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The pieces, the column that each comes from, and each column's first piece.

        Columns are those of `WordCache.look_up`: an edge, the words and another edge.
        """
        pieces, owners, firsts = [self._ids["[CLS]"]], [0], [0]
        for column, word in enumerate([*map(self._cut, words), [self._ids["[SEP]"]]], 1):
            firsts.append(len(pieces))
            pieces += word
            owners += [column] * len(word)
        return np.array(pieces), np.array(owners), np.array(firsts)

    def _cut(self, word: str) -> list[int]:
        folded = fold(word)[: MOST_PIECES_A_WORD * _LONGEST_PIECE]
        if folded in self._ids:
            return [self._ids[folded]]
        pieces = [piece for part in _PART.findall(folded) for piece in self._longest_first(part)]
        return pieces[:MOST_PIECES_A_WORD] or [self._ids["[UNK]"]]

    def _longest_first(self, part: str) -> Iterator[int]:
        prefix = ""
        while part:
            for length in range(min(len(part), _LONGEST_PIECE), 0, -1):
                if (piece := self._ids.get(prefix + part[:length])) is not None:
                    break
            else:
                yield self._ids["[UNK]"]
                return
            yield piece
            part, prefix = part[length:], "##"
