"""Segments are the runs of words that could be names. Training and serving share this code.

A batch is laid out as one ring of cells, with `REACH` edges or more between its sentences. An
array of segments is indexed by the cell of the first word, then by the number of further words.
"""

from collections.abc import Sequence

import numpy as np
from xxhash import xxh3_64_intdigest as digest

from qner.features import FEATURES
from qner.lexicon import EDGE_HASH, LONGEST_NAME, PLACE_FACTORS, Lexicon
from qner.tokens import Sentence
from qner.words import WordCache

REACH = 3
# What a word can be to a segment. Each role but the last is at a distance from one of its ends.
OPENING = {"left3": -3, "left2": -2, "left1": -1, "first": 0}
CLOSING = {"last": 0, "right1": 1, "right2": 2, "right3": 3}
ROLES = (*OPENING, *CLOSING, "inside")

_EXTRAS = np.arange(LONGEST_NAME)
_SALTS = np.array([digest(name) for name in (b"form", b"pattern", b"length", b"facets")], "u8")
_SPREAD = np.uint64(0xD6E8FEB86659FD93)


def grid_to_ring(grid: np.ndarray, edge: int = 0) -> np.ndarray:
    """Each row has an edge at either end already, so one more parts it from the next."""
    ring = np.full((len(grid), grid.shape[1] + REACH - 2, *grid.shape[2:]), edge, grid.dtype)
    ring[:, : grid.shape[1]] = grid
    return ring.reshape(-1, *grid.shape[2:])


def ahead(cells: np.ndarray) -> np.ndarray:
    """For each segment, the cell of its last word."""
    return cells.take(np.arange(len(cells))[:, None] + _EXTRAS, axis=0, mode="wrap")


def within_sentence(hashes: np.ndarray) -> np.ndarray:
    return np.logical_and.accumulate(ahead(hashes != EDGE_HASH), axis=1)


def sum_votes(votes: np.ndarray) -> np.ndarray:
    """From what each cell says in each of `ROLES`, what the words say of each segment."""
    cells = np.arange(len(votes))
    opening, closing = (
        np.sum([votes[(cells + d) % len(cells), ROLES.index(role)] for role, d in end.items()], 0)
        for end in (OPENING, CLOSING)
    )
    return opening[:, None] + ahead(closing) + ahead(votes[:, -1]).cumsum(axis=1)


class SegmentReader:
    """The features of a segment as a whole: lowercase form, pattern, length and lexicon entry."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._shapes = WordCache(Lexicon.empty(), lambda w: w.features[:, FEATURES.index("shape")])

    def read(self, sentences: Sequence[Sentence]) -> tuple[np.ndarray, np.ndarray]:
        """The hash of each cell's word, and the hashes of each segment's features."""
        words, shapes = (grid_to_ring(grid, EDGE_HASH) for grid in self._shapes.look_up(sentences))
        values = np.zeros((len(words), LONGEST_NAME, len(_SALTS)), np.uint64)
        values[..., 0] = (ahead(words) * PLACE_FACTORS).cumsum(axis=1)
        values[..., 1] = (ahead(shapes) * PLACE_FACTORS).cumsum(axis=1)
        values[..., 2] = _EXTRAS
        starts, extras, facets = self._lexicon.find_names(words)
        values[starts, extras, 3] = facets
        return words, (values + _SALTS) * _SPREAD
