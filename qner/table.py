"""A read-only map from 64-bit hashes to row numbers that answers whole arrays at a time."""

from functools import cached_property

import numpy as np

# An entry is the top 44 bits of a hash, and a row number in the 20 bits below.
_ROW = np.uint64(2**20 - 1)
_KEY = ~_ROW
MAX_ROWS = int(_ROW)
_FEW = 64


class Table:
    """Row 0 means "absent", so the arrays that a table indexes begin with a blank row."""

    def __init__(self, entries: np.ndarray) -> None:
        self.entries = entries
        self._bits = len(entries).bit_length() + 1

    @classmethod
    def build(cls, hashes: np.ndarray, rows: np.ndarray | None = None) -> "Table":
        """Map `hashes` to `rows`, or else to 1, 2, 3 and so on."""
        rows = np.arange(1, len(hashes) + 1) if rows is None else rows
        if rows.max(initial=0) > MAX_ROWS:
            raise OverflowError(f"A table holds at most {MAX_ROWS:,} rows.")
        entries = np.sort(hashes.astype(np.uint64) & _KEY | rows.astype(np.uint64))
        # The last entry stops every search, and leads to the blank row.
        return cls(np.append(entries, _KEY))

    @staticmethod
    def keys(hashes: np.ndarray) -> np.ndarray:
        """The part of each hash that a table keeps."""
        return hashes & _KEY

    def items(self) -> tuple[np.ndarray, np.ndarray]:
        return self.entries[:-1] & _KEY, (self.entries[:-1] & _ROW).view(np.int64)

    def find(self, hashes: np.ndarray) -> np.ndarray:
        keys = hashes & _KEY
        places = self.entries.searchsorted(keys) if keys.size < _FEW else self._probe(keys.ravel())
        rows = self.entries.take(places.reshape(keys.shape)) - keys
        rows[rows > _ROW] = 0
        return rows.view(np.int64)

    def might_hold(self, hashes: np.ndarray) -> np.ndarray:
        """Rule out most absent hashes, for a fraction of the cost of `find`."""
        return self._held.take(self._prefixes(hashes))

    def _probe(self, keys: np.ndarray) -> np.ndarray:
        """As `searchsorted`, with more calls but far fewer misses in the processor's cache."""
        places = self._firsts.take(self._prefixes(keys))
        early = np.flatnonzero(self.entries.take(places) < keys)
        while len(early):
            places[early] += 1
            early = early[self.entries.take(places[early]) < keys[early]]
        return places

    def _prefixes(self, hashes: np.ndarray) -> np.ndarray:
        return (hashes >> np.uint64(64 - self._bits)).view(np.int64)

    @cached_property
    def _held(self) -> np.ndarray:
        held = np.zeros(2**self._bits, bool)
        held[self._prefixes(self.entries)] = True
        return held

    @cached_property
    def _firsts(self) -> np.ndarray:
        """For each prefix, the place of the first entry that has it or a later one."""
        runs = np.diff(self._prefixes(self.entries), prepend=-1)
        return np.arange(len(self.entries), dtype=np.int32).repeat(runs)
