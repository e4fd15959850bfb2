"""Train the segment classifiers with scikit-learn.

Nearly all segments are plainly not names, and an SVM depends only on those inside its margin.
So it learns from the names and a sample of the rest, and then adds the ones that it got wrong.
"""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from qner.entities import LABELS, Example
from qner.lexicon import MATCH_WIDTH
from qner.techniques import Weights
from qner.techniques.segments import ROLES, sum_votes
from qner.techniques.svm import HOPELESS
from qner.training.progress import progress_bar
from qner.training.techniques import Settings
from qner.training.techniques.candidates import NO_NAME, Candidates, read_candidates
from qner.training.techniques.preparation import prepare

COSTS = {"full": 0.1, "paper": 0.3}
# Each label's classifier sees few names among many segments, which makes it shy.
LIFT = 0.3
_ROUNDS = 3
_ADDED_PER_NAME = 2
_FEWEST_ADDED = 5000


def train(examples: Sequence[Example], settings: Settings) -> Weights:
    lessons, lexicon = prepare(examples, settings)
    cost = COSTS[settings.features]
    with progress_bar("Training the SVM", _ROUNDS, shown=settings.progress) as advance:
        candidates = read_candidates(lessons, lexicon, settings.features)
        chosen = candidates.labels != NO_NAME
        added = max(_ADDED_PER_NAME * int(chosen.sum()), _FEWEST_ADDED)
        doubt = np.random.default_rng(settings.seed).random(chosen.shape, np.float32)
        for rounds_left in reversed(range(_ROUNDS)):
            missed = np.flatnonzero(candidates.real & ~chosen & (doubt > -1))
            chosen.flat[missed[np.argsort(-doubt.flat[missed], kind="stable")[:added]]] = True
            planes = _fit(candidates.matrix(chosen), candidates.labels[chosen], cost, settings.seed)
            votes, segments, bias = _split(planes, candidates)
            if rounds_left:
                doubt = _margins(candidates, votes, segments, bias).max(axis=2)
            advance()
    arrays = {
        "word_table": candidates.word_table.entries,
        "votes": votes[:-MATCH_WIDTH],
        "matches": votes[-MATCH_WIDTH:],
        "segment_table": candidates.segment_table.entries,
        "segments": segments,
        "bias": bias + LIFT,
    }
    return Weights("svm", {"features": settings.features, "cost": cost}, arrays, lexicon)


def _fit(matrix: sparse.csr_matrix, labels: np.ndarray, cost: float, seed: int) -> np.ndarray:
    """A column for each label: a weight for each of the matrix's columns, and then the bias."""
    planes = np.zeros((matrix.shape[1] + 1, len(LABELS)), np.float32)
    for label, plane in enumerate(planes.T):
        wanted = labels == label
        if wanted.all() or not wanted.any():
            plane[-1] = 1 if wanted.any() else HOPELESS
            continue
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LinearSVC(C=cost, dual=True, tol=0.1, max_iter=100, random_state=seed)
            model.fit(matrix, wanted)
        plane[:] = np.append(model.coef_, model.intercept_)
    return planes


def _split(planes: np.ndarray, candidates: Candidates) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights of word features by role, those of segment features, and the bias."""
    words, segments = np.split(planes[:-1], [len(ROLES) * candidates.roles[0].shape[1]])
    votes = words.reshape(len(ROLES), -1, len(LABELS)).swapaxes(0, 1).copy()
    return votes, segments, planes[-1]


def _margins(
    candidates: Candidates, votes: np.ndarray, segments: np.ndarray, bias: np.ndarray
) -> np.ndarray:
    by_cell = [role @ votes[:, i] for i, role in enumerate(candidates.roles)]
    margins = sum_votes(np.stack(by_cell, axis=1, dtype=np.float32)) + bias
    for rows in np.moveaxis(candidates.rows, 2, 0):
        margins += segments.take(rows, axis=0)
    return margins
