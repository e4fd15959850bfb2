"""What is known of words and names before any training, compiled to hashed keys."""

from collections.abc import Mapping, Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from qner.table import Table

LONGEST_NAME = 8
# It stands in place of a word before and after each sentence.
EDGE_HASH = 0x2545F4914F6CDD1D
# A name has a set of facets, such as "famous person" and "minor place", one bit each.
FACETS = 32
# A word can be a whole name or its first, inner or last word, in a longest match or inside one.
ROLES = 8
MATCH_WIDTH = ROLES * FACETS

# A word's traits are bit fields of one integer. These are their names and widths, lowest first.
TRAITS = {
    "capitalised": 4,  # How much likelier the word is with a capital than without.
    "frequency": 4,
    "lower_cluster": 12,  # The Brown clusters of its two forms.
    "capital_cluster": 12,
    "topic": 10,  # The cluster of its word vector.
    "person": 3,  # Among the names that contain it, the share of each kind.
    "place": 3,
    "org": 3,
    "work": 3,
    "names": 3,  # How many names contain it, and how many people's begin or end with it.
    "forename": 3,
    "surname": 3,
}
TRAIT_SHIFTS = {name: sum(list(TRAITS.values())[:i]) for i, name in enumerate(TRAITS)}

# A phrase's hash is the sum of its words' hashes, each multiplied by a number for its place.
PLACE_FACTORS = np.array([pow(0x9E3779B97F4A7C15, i, 2**64) for i in range(LONGEST_NAME)], "u8")
_PLACES = np.arange(LONGEST_NAME)
_EDGES = np.full(LONGEST_NAME, EDGE_HASH, "u8")
_COVERED = _PLACES[:, None] >= _PLACES
_ROLE = np.array([[0] * LONGEST_NAME] + [[1, *[2] * (n - 1), *[3] * (LONGEST_NAME - n)]
                                         for n in range(1, LONGEST_NAME)])  # fmt: skip
# Where each word of a match lies in an array of roles, counted from the match's first word.
_CELLS = _PLACES * ROLES + _ROLE


def hash_word(folded: str) -> int:
    return xxh3_64_intdigest(folded.encode())


def hash_phrase(folded: Sequence[str]) -> int:
    """The hash that `Lexicon.matches` works out for the same words."""
    factors = PLACE_FACTORS.tolist()
    return sum(hash_word(w) * f for w, f in zip(folded, factors, strict=False)) % 2**64


class Lexicon:
    """`names` leads to rows of `facets`, and `words` to rows of `traits` and `vectors`."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = arrays
        self.names, self.facets = Table(arrays["names"]), arrays["facets"]
        self.words, self.traits = Table(arrays["words"]), arrays["traits"]
        self._vectors = arrays["vectors"]

    @classmethod
    def empty(cls) -> "Lexicon":
        nothing = Table.build(np.zeros(0)).entries
        return cls(
            {
                "names": nothing,
                "facets": np.zeros(1, "u4"),
                "words": nothing,
                "traits": np.zeros(1, "u8"),
                "vectors": np.zeros((1, 0), "i1"),
            }
        )

    @property
    def is_empty(self) -> bool:
        return len(self.names.entries) == len(self.words.entries) == 1

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        """Word vectors in int8. Only the commoner words have one; the rest get zeros."""
        return self._vectors.take(rows * (rows < len(self._vectors)), axis=0)

    def matches(self, hashes: np.ndarray) -> np.ndarray:
        """For each word, `MATCH_WIDTH` bits: the facets of the names that cover it, by role.

        `hashes` may have any shape, as long as an edge parts each sentence from the next.
        """
        starts, extras, facets = self.find_names(hashes.ravel())
        ends = starts + extras
        inner = np.zeros(len(ends), np.int64)
        inner[1:] = ends[1:] <= np.maximum.accumulate(ends)[:-1]
        cells = (starts * ROLES + inner * 4)[:, None] + _CELLS.take(extras, axis=0)
        roles = np.zeros(hashes.size * ROLES, "<u4")
        np.bitwise_or.at(roles, cells[_COVERED.take(extras, axis=0)], facets.repeat(extras + 1))
        return np.unpackbits(roles.view("u1"), bitorder="little").reshape(*hashes.shape, -1)

    def find_names(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each name's first word, number of further words, and facets; the longest comes first."""
        padded = np.concatenate([hashes, _EDGES])
        windows = np.ndarray((len(hashes), LONGEST_NAME), "u8", padded, strides=(8, 8))
        phrases = (windows * PLACE_FACTORS).cumsum(axis=1)[:, ::-1].ravel()
        # One phrase in twenty million has a name's key by chance, and it must not cross an edge.
        within = np.logical_and.accumulate(windows != EDGE_HASH, axis=1)[:, ::-1].ravel()
        places = (self.names.might_hold(phrases) & within).nonzero()[0]
        rows = self.names.find(phrases.take(places))
        found = rows.nonzero()[0]
        starts, shorter = np.divmod(places.take(found), LONGEST_NAME)
        return starts, LONGEST_NAME - 1 - shorter, self.facets.take(rows.take(found))
