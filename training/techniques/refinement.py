"""Train a CRF by AdaGrad, for the two things that crfsuite cannot do.

One is to learn from a teacher's probabilities. The other is to learn only what another model
gets wrong. The transitions stay as they are given.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from qner.decoding import Decoder
from qner.tags import TAGS
from qner.techniques import Weights
from qner.techniques.crf import UNIT, spread
from qner.training.lessons import Lesson, pad
from qner.training.techniques.evidence import EvidenceReader, keep_rows

# A word vector's entries are large and many, so each must count for little.
_VECTOR_SCALE = np.float32(1 / 256)
_LARGEST = np.iinfo(np.int16).max * UNIT


class Refiner:
    """Starts from `blank_crf`. `dropout` is the share of features hidden at each step."""

    def __init__(
        self, blank: Weights, transitions: np.ndarray, *, dropout: float, seed: int
    ) -> None:
        self._blank, self._dropout = blank, dropout
        self._reader, self._decoder = EvidenceReader(blank), Decoder(transitions)
        self._random = np.random.default_rng(seed)
        shapes = {name: blank.arrays[name].shape for name in ("windows", "vectors", "matches")}
        self._weights = {
            name: np.zeros((shape[0], np.prod(shape[1:])), "f4") for name, shape in shapes.items()
        }
        self._squares = {name: np.full_like(w, 0.1) for name, w in self._weights.items()}

    def step(self, lessons: Sequence[Lesson], rate: float, base: np.ndarray | float = 0.0) -> None:
        """Learn from one batch. `base` is added to the CRF's own scores."""
        sentences = [lesson.sentence for lesson in lessons]
        rows, vectors, matches = self._reader.read(sentences)
        grid, cells = rows.shape[:2], rows[..., 0].size
        used, features = self._sparse(rows.reshape(cells, -1))
        vectors = vectors.reshape(cells, -1) * _VECTOR_SCALE
        known = self._random.random((len(rows), 1, 1)) >= self._dropout / 2
        matches = (matches * known).reshape(cells, -1).astype(np.float32)

        windows = features @ self._weights["windows"][used] + vectors @ self._weights["vectors"]
        windows = windows.reshape(*grid, -1, len(TAGS))
        scores = spread(windows) + (matches @ self._weights["matches"]).reshape(*grid, -1) + base
        targets = pad([lesson.targets for lesson in lessons])
        errors = (self._decoder.marginals(sentences, scores) - targets).astype(np.float32)

        window_errors = _gather(errors, windows.shape[2]).reshape(cells, -1)
        self._descend("windows", used, features.T @ window_errors, rate)
        self._descend("vectors", slice(None), vectors.T @ window_errors, rate)
        self._descend("matches", slice(None), matches.T @ errors.reshape(cells, -1), rate)

    def weights(self, *, most: int) -> Weights:
        """The CRF so far, cut to the `most` features that matter most."""
        windows = self._weights["windows"]
        worth = (windows**2 * self._squares["windows"]).sum(axis=1)
        arrays = {
            **self._blank.arrays,
            "windows": (windows.clip(-_LARGEST, _LARGEST) / UNIT)
            .round()
            .astype(np.int16)
            .reshape(self._blank.arrays["windows"].shape),
            "vectors": self._weights["vectors"] * _VECTOR_SCALE,
            "matches": self._weights["matches"].copy(),
        }
        least = np.sort(worth)[-most - 1] if most < len(worth) else 0
        return keep_rows(replace(self._blank, arrays=arrays), worth > least)

    def _sparse(self, rows: np.ndarray) -> tuple[np.ndarray, csr_array]:
        """The rows that a batch uses, and which of them each cell has."""
        kept = (rows > 0) & (self._random.random(rows.shape, np.float32) >= self._dropout)
        used, columns = np.unique(rows[kept], return_inverse=True)
        values = np.full(len(columns), 1 / (1 - self._dropout), np.float32)
        ends = np.append(0, kept.sum(axis=1).cumsum())
        return used, csr_array((values, columns, ends), shape=(len(rows), len(used)))

    def _descend(
        self, name: str, rows: np.ndarray | slice, gradient: np.ndarray, rate: float
    ) -> None:
        squares = self._squares[name][rows] + gradient**2
        self._squares[name][rows] = squares
        self._weights[name][rows] -= np.float32(rate) * gradient / np.sqrt(squares)


def _gather(errors: np.ndarray, size: int) -> np.ndarray:
    """The reverse of `spread`: for each column, the errors of the columns that it speaks of."""
    padded = np.pad(errors, ((0, 0), (size // 2, size // 2), (0, 0)))
    return np.lib.stride_tricks.sliding_window_view(padded, size, axis=1).swapaxes(2, 3)
