"""Every segment of some lessons, with its label and features, in the form that the SVM needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from qner.entities import LABELS
from qner.features import FEATURES
from qner.lexicon import LONGEST_NAME, MATCH_WIDTH, Lexicon
from qner.table import Table
from qner.tags import tags_to_spans
from qner.techniques.segments import (
    CLOSING,
    OPENING,
    ROLES,
    SegmentReader,
    grid_to_ring,
    within_sentence,
)
from qner.training.lessons import Lesson
from qner.training.vocabulary import commonest, count_features
from qner.words import WordCache, batches, width

NO_NAME = -1
_PLAIN = ("word", "shape")
_NEXT_DOOR = (*_PLAIN, "capitalised_as_typed", "lower_class", "topic", "forename")
_ALL = (*FEATURES, "matches")
# For each feature set, what a segment sees of the word in each role.
_SEEN: dict[str, dict[str, Sequence[str]]] = {
    "paper": dict.fromkeys([*OPENING, *CLOSING], _PLAIN),
    "full": dict.fromkeys(ROLES, _PLAIN)
    | {"left1": _NEXT_DOOR, "first": _ALL, "last": _ALL, "right1": _NEXT_DOOR},
}
_MOST_FEATURES = 600_000


class Candidates(NamedTuple):
    """`real`, `labels` and `rows` are arrays of segments, and `rows` are of `segment_table`.

    `roles` has a matrix for each of `ROLES`, with a row for each cell. Its columns are the rows
    of `word_table`, and then the bits of the lexicon's matches.
    """

    word_table: Table
    segment_table: Table
    real: np.ndarray
    labels: np.ndarray
    rows: np.ndarray
    roles: list[sparse.csr_matrix]

    def matrix(self, chosen: np.ndarray) -> sparse.csr_matrix:
        """A row for each chosen segment. The columns are each role's in turn, then its own."""
        starts, extras = chosen.nonzero()
        places = [starts + d for d in OPENING.values()] + [
            starts + extras + d for d in CLOSING.values()
        ]
        *ends, inside = self.roles
        blocks = [role[at % len(chosen)] for role, at in zip(ends, places, strict=True)]
        reach = np.arange(LONGEST_NAME)
        covered = (starts[:, None] + reach) * (reach <= extras[:, None])
        blocks.append(_count(covered, len(chosen)) @ inside)
        blocks.append(_count(self.rows[chosen], len(self.segment_table.entries)))
        return sparse.hstack(blocks, "csr")


def read_candidates(lessons: Sequence[Lesson], lexicon: Lexicon, features: str) -> Candidates:
    seen, sentences = _SEEN[features], [lesson.sentence for lesson in lessons]
    used = [name for name in FEATURES if name in seen["first"]]
    word_table = Table.build(
        commonest(*count_features(sentences, lexicon, used), most=_MOST_FEATURES)
    )
    words = WordCache(lexicon, lambda described: word_table.find(described.features).astype("i4"))
    reader, read, matches = SegmentReader(lexicon), [], []
    for batch in batches(range(len(lessons)), [len(words) for words, _ in sentences], 20_000):
        chosen = [sentences[i] for i in batch]
        hashes, wholes = reader.read(chosen)
        real, labels = within_sentence(hashes), _labels([lessons[i] for i in batch])
        read.append((real, labels, wholes[real], grid_to_ring(words.look_up(chosen)[1])))
        matches.append(_bits(lexicon, hashes))
    real, labels, wholes, word_rows = map(np.concatenate, zip(*read, strict=True))

    # Only what some name has gets a weight. The forms of other segments are many, and add nothing.
    segment_table = Table.build(np.unique(wholes[labels[real] != NO_NAME]))
    rows = np.zeros((*real.shape, wholes.shape[1]), np.int32)
    rows[real] = segment_table.find(wholes)

    matched, roles = sparse.vstack(matches, "csr"), []
    for role in ROLES:
        names = seen.get(role, ())
        own = _count(word_rows[:, np.isin(FEATURES, names)], len(word_table.entries))
        bits = matched if "matches" in names else sparse.csr_matrix(matched.shape)
        roles.append(sparse.hstack([own, bits], "csr"))
    return Candidates(word_table, segment_table, real, labels, rows, roles)


def _bits(lexicon: Lexicon, hashes: np.ndarray) -> sparse.csr_matrix:
    places = np.divmod(np.flatnonzero(lexicon.matches(hashes).view(bool)), MATCH_WIDTH)
    return sparse.csr_matrix((np.ones(len(places[0])), places), (len(hashes), MATCH_WIDTH))


def _labels(lessons: Sequence[Lesson]) -> np.ndarray:
    shape = len(lessons), width([lesson.sentence for lesson in lessons]), LONGEST_NAME
    grid = np.full(shape, NO_NAME, np.int8)
    for row, lesson in enumerate(lessons):
        for first, stop, label in tags_to_spans(lesson.tags):
            if stop - first <= LONGEST_NAME:
                grid[row, first + 1, stop - first - 1] = LABELS.index(label)
    return grid_to_ring(grid, NO_NAME)


def _count(indices: np.ndarray, columns: int) -> sparse.csr_matrix:
    """A matrix with a one in each column that a row of `indices` names. Zero names none."""
    named = indices != 0
    ends = np.append(0, named.sum(axis=1).cumsum())
    return sparse.csr_matrix((np.ones(ends[-1]), indices[named], ends), (len(indices), columns))
