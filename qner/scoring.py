"""The paper's measures, over character spans."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from qner.entities import LABELS, Entity, Example, Span
from qner.errors import DataError

SUITABLE = 0.75
_RESAMPLES = 2000

#: What a tagger found in each example.
Found = Sequence[Sequence[Entity]]


def score(
    examples: Sequence[Example], found: Found, *, alpha: float = 1.0, max_errors: int = 100
) -> dict[str, Any]:
    """The report that `/evaluate` returns, less the model's name."""
    if not examples:
        raise DataError("There are no examples to score. Give at least one.")
    counts: Counter[tuple[str, str]] = Counter()
    for example, entities in zip(examples, found, strict=True):
        counts.update((span.label, "expected") for span in example.spans)
        counts.update(_judge(example.spans, entities))
    rows = tally(examples, found)
    overall = _measures(counts, LABELS, alpha)
    wrong = np.flatnonzero(~is_right(rows)).tolist()
    return {
        **overall,
        "interval": np.quantile(f_measure(resample(rows), alpha), [0.025, 0.975]).tolist(),
        "suitable": overall["f_measure"] > SUITABLE,
        "per_label": {label: _measures(counts, [label], alpha) for label in LABELS},
        "examples": len(examples),
        "wrong_examples": len(wrong),
        "errors": [describe_error(i, examples[i], found[i]) for i in islice(wrong, max_errors)],
    }


def tally(examples: Sequence[Example], found: Found) -> np.ndarray:
    """A row for each example: how many spans are correct, found and expected."""
    return np.array(
        [
            (len({e.span for e in entities}.intersection(spans)), len(entities), len(spans))
            for (_, spans), entities in zip(examples, found, strict=True)
        ]
    )


def is_right(rows: np.ndarray) -> np.ndarray:
    return (rows == rows[:, :1]).all(axis=1)


def f_measure(rows: np.ndarray, alpha: float = 1.0) -> np.ndarray:
    """(1 + α)PR / (αP + R) for each row of a tally, or 0 where nothing is correct."""
    correct, found, expected = rows.T
    recall_share = alpha / (1 + alpha)
    return correct / np.where(correct, recall_share * expected + (1 - recall_share) * found, 1)


def resample(rows: np.ndarray) -> np.ndarray:
    """The totals of seeded bootstrap samples. Rows repeat, so it draws how many of each kind."""
    kinds, counts = np.unique(rows, axis=0, return_counts=True)
    return np.random.default_rng(0).multinomial(len(rows), counts / len(rows), _RESAMPLES) @ kinds


def describe_error(index: int, example: Example, entities: Sequence[Entity]) -> dict[str, Any]:
    text, spans = example
    return {
        "index": index,
        "text": text,
        "expected": [{"text": text[span.start : span.end], **span._asdict()} for span in spans],
        "found": [entity._asdict() for entity in entities],
    }


def _judge(spans: Sequence[Span], entities: Sequence[Entity]) -> Iterator[tuple[str, str]]:
    for entity in entities:
        i = bisect_right(spans, entity.start, key=lambda span: span.end)
        if i == len(spans) or spans[i].start >= entity.end:
            yield entity.label, "spurious"
        else:
            yield entity.label, "correct" if spans[i] == entity.span else "incorrect"


def _measures(
    counts: Counter[tuple[str, str]], labels: Iterable[str], alpha: float
) -> dict[str, Any]:
    totals = {
        verdict: sum(counts[label, verdict] for label in labels)
        for verdict in ("correct", "incorrect", "spurious", "expected")
    }
    correct, incorrect, spurious, expected = totals.values()
    found = correct + incorrect + spurious
    return {
        "precision": correct / (found or 1),
        "recall": correct / (expected or 1),
        "f_measure": float(f_measure(np.array([correct, found, expected]), alpha)),
        "counts": totals,
    }
