"""Whether one model is really better than another on the same questions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qner.entities import Example
from qner.scoring import SUITABLE, Found, describe_error, f_measure, is_right, resample, tally

SIGNIFICANCE = 0.05
_SHUFFLES = 10_000


def compare(examples: Sequence[Example], a: Found, b: Found) -> dict[str, Any]:
    """What B fixes and breaks. B `passes` if it is suitable and not significantly worse."""
    rows_a, rows_b = tally(examples, a), tally(examples, b)
    pairs = np.hstack([rows_a, rows_b])
    difference, p_value = float(_gain(pairs.sum(axis=0))), _p_value(pairs)
    significant = p_value < SIGNIFICANCE
    verdict = "no clear difference" if not significant else "better" if difference > 0 else "worse"
    f_a, f_b = (float(f_measure(rows.sum(axis=0))) for rows in (rows_a, rows_b))

    def changes(rows: np.ndarray, wrong: Found) -> list[dict[str, Any]]:
        return [describe_error(i, examples[i], wrong[i]) for i in np.flatnonzero(rows).tolist()]

    return {
        "f_measure": {"a": f_a, "b": f_b},
        "difference": difference,
        "interval": np.quantile(_gain(resample(pairs)), [0.025, 0.975]).tolist(),
        "p_value": p_value,
        "verdict": verdict,
        "suitable": f_b > SUITABLE,
        "passes": f_b > SUITABLE and verdict != "worse",
        "fixed": changes(is_right(rows_b) & ~is_right(rows_a), a),
        "broken": changes(is_right(rows_a) & ~is_right(rows_b), b),
    }


def _gain(totals: np.ndarray) -> np.ndarray:
    return f_measure(totals[..., 3:]) - f_measure(totals[..., :3])


def _p_value(pairs: np.ndarray) -> float:
    """A two-sided paired permutation test: each question's two results swap places at random."""
    kinds, counts = np.unique(pairs, axis=0, return_counts=True)
    swaps = np.random.default_rng(0).binomial(counts, 0.5, (_SHUFFLES, len(counts)))
    totals = pairs.sum(axis=0)
    shuffled = totals + swaps @ (np.roll(kinds, 3, axis=1) - kinds)
    as_large = np.abs(_gain(shuffled)) >= abs(_gain(totals)) - 1e-12
    return float((as_large.sum() + 1) / (_SHUFFLES + 1))
