"""Work out each word's vector once, and lay sentences out as rectangles."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat

import numpy as np

from qner.features import Described, describe
from qner.lexicon import EDGE_HASH, Lexicon
from qner.tokens import Casing, Sentence

CAPACITY = 60_000
# Longer words are rare, and would let a caller fill the memory with keys.
_LONGEST_KEPT = 40


def width(sentences: Sequence[Sentence]) -> int:
    """The length of a batch's rows: an edge, the words, and at least one more edge."""
    return max([len(words) for words, _ in sentences]) + 2


def batches(order: Iterable[int], lengths: Sequence[int], cells: int) -> Iterator[list[int]]:
    """Group indices by length, so that little is padding and a batch has about `cells` cells."""
    batch: list[int] = []
    for i in sorted(order, key=lengths.__getitem__):
        if batch and (len(batch) + 1) * (lengths[i] + 2) > cells:
            yield batch
            batch = []
        batch.append(i)
    if batch:
        yield batch


class WordCache:
    """Remembers `encode` for a bounded number of words, and starts afresh when full."""

    _used: int

    def __init__(
        self, lexicon: Lexicon, encode: Callable[[Described], np.ndarray], capacity: int = CAPACITY
    ) -> None:
        self._lexicon, self._encode, self._capacity = lexicon, encode, capacity
        self._lock = threading.Lock()
        self._blank = np.zeros_like(encode(describe([("?", Casing.NONE)], lexicon))[0])
        self._clear(capacity)

    def look_up(self, sentences: Sequence[Sentence]) -> tuple[np.ndarray, np.ndarray]:
        """The hash and the vector of every word, a row a sentence. An edge's vector is zero."""
        columns = width(sentences)
        with self._lock:
            needed = len(sentences) * columns
            if self._used + needed > len(self._hashes):
                self._clear(max(self._capacity, needed + 1))
            slots: list[int] = []
            for words, casing in sentences:
                slots.append(0)
                slots += map(self._slots[casing].get, words, repeat(-1))
                slots += [0] * (columns - 1 - len(words))
            grid = np.fromiter(slots, np.int64, needed).reshape(-1, columns)
            if grid.min() < 0:
                self._add_missing(sentences, grid)
            return self._hashes.take(grid), self._vectors.take(grid, axis=0)

    def _add_missing(self, sentences: Sequence[Sentence], grid: np.ndarray) -> None:
        rows, columns = (grid < 0).nonzero()
        fresh: dict[tuple[str, Casing], int] = {}
        slots = []
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            words, casing = sentences[row]
            slots.append(fresh.setdefault((words[column - 1], casing), self._used + len(fresh)))
        grid[rows, columns] = slots
        described = describe(list(fresh), self._lexicon)
        added = slice(self._used, self._used + len(fresh))
        self._hashes[added], self._vectors[added] = described.hashes, self._encode(described)
        self._used = added.stop
        for (word, casing), slot in fresh.items():
            if len(word) <= _LONGEST_KEPT:
                self._slots[casing][word] = slot

    def _clear(self, capacity: int) -> None:
        self._slots: list[dict[str, int]] = [{} for _ in Casing]
        self._hashes = np.empty(capacity, np.uint64)
        self._vectors = np.empty((capacity, *self._blank.shape), self._blank.dtype)
        self._hashes[0], self._vectors[0] = EDGE_HASH, self._blank
        self._used = 1
