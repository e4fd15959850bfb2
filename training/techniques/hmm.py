"""Train an HMM by counting."""

from collections.abc import Sequence

import numpy as np

from qner.entities import Example
from qner.features import FEATURES, describe
from qner.lexicon import EDGE_HASH
from qner.table import Table
from qner.tags import EDGE, TAGS, legal_transitions
from qner.techniques import Weights
from qner.techniques.hmm import SHAPE
from qner.tokens import Casing
from qner.training.techniques import Settings
from qner.training.techniques.preparation import prepare

# How many sightings of a word the guess from its clues is worth.
SMOOTHING = 0.5
# The clues to an unknown word's tag. They overlap, so most count for less than a whole one.
_SPELLING = {"suffix2": 0.3, "suffix3": 0.3, "prefix3": 0.3}
_CLASSES = ("capitalised", "lower_class", "capital_cluster", "topic", "person", "place", "org")
_CLUES = {"paper": _SPELLING, "full": _SPELLING | dict.fromkeys(_CLASSES, 0.3)}
_SHAPE_WEIGHT = 0.6
_MATCH_WEIGHT = 0.15
_CLUE_SMOOTHING = 5.0
# The count of a tag that never occurs, which keeps logarithms finite.
_NEVER = 1e-9


def train(examples: Sequence[Example], settings: Settings) -> Weights:
    lessons, lexicon = prepare(examples, settings)
    states = np.concatenate([[EDGE], *(np.append(lesson.tags, EDGE) for lesson in lessons)])
    tags = states[states != EDGE]
    distinct: dict[tuple[str, Casing], int] = {}
    which = np.array([
        distinct.setdefault((word, casing), len(distinct))
        for (words, casing), _ in lessons
        for word in words
    ])  # fmt: skip
    words = describe(list(distinct), lexicon)
    shapes, shape_counts = _tabulate(words.features[which, SHAPE], tags)

    # An unknown word is like a word at its first sighting, so each word and tag counts once.
    novel_words, novel_tags = np.divmod(np.unique(which * EDGE + tags), EDGE)
    prior, novelty, clues, ratios = _shares(tags), _shares(novel_tags), [], []
    for name, weight in _CLUES[settings.features].items():
        values, seen = _tabulate(words.features[novel_words, FEATURES.index(name)], novel_tags)
        clues.append(values)
        ratios.append(weight * _log_ratios(seen, novelty))

    hashes = np.full(len(states), EDGE_HASH, np.uint64)
    hashes[states != EDGE] = words.hashes[which]
    matches = lexicon.matches(hashes)
    match_counts = np.stack([matches[states == tag].sum(axis=0) for tag in range(EDGE)], axis=1)
    arrays = {
        "transitions": _transitions(states),
        "prior": prior,
        "novelty": novelty,
        "matches": (_MATCH_WEIGHT * _log_ratios(match_counts, prior)).astype(np.float32),
        **_table("counts", *_tabulate(words.hashes[which], tags)),
        **_table("clues", np.concatenate(clues), np.concatenate(ratios)),
        **_table("shapes", shapes, _SHAPE_WEIGHT * _log_ratios(shape_counts, prior)),
    }
    return Weights("hmm", {"features": settings.features, "smoothing": SMOOTHING}, arrays, lexicon)


def _table(name: str, keys: np.ndarray, rows: np.ndarray) -> dict[str, np.ndarray]:
    blank_first = np.pad(rows.astype(np.float32), [(1, 0), (0, 0)])
    return {f"{name}_table": Table.build(keys).entries, name: blank_first}


def _shares(tags: np.ndarray) -> np.ndarray:
    return (np.bincount(tags, minlength=len(TAGS)) + _NEVER) / len(tags)


def _tabulate(keys: np.ndarray, tags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, and how often each has each tag."""
    distinct, rows = np.unique(keys, return_inverse=True)
    counts = np.zeros((len(distinct), len(TAGS)))
    np.add.at(counts, (rows, tags), 1)
    return distinct, counts


def _log_ratios(counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """log P(clue | tag) / P(clue). A rare clue says little."""
    totals = counts.sum(axis=1, keepdims=True)
    return np.log((counts / prior + _CLUE_SMOOTHING) / (totals + _CLUE_SMOOTHING))


def _transitions(states: np.ndarray) -> np.ndarray:
    """Each legal step into a state that occurs at all gets a tenth of a count more."""
    occurs = np.bincount(states) > 0
    counts = np.exp(legal_transitions()) * occurs / 10 + _NEVER
    np.add.at(counts, (states[:-1], states[1:]), 1)
    return np.log(counts / counts.sum(axis=1, keepdims=True))
