"""Gather a dictionary: the user's names and patterns, and the names in the examples."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import orjson

from qner.entities import Example
from qner.errors import DataError
from qner.names import MOST_WORDS, Names
from qner.tags import tags_to_spans
from qner.techniques import Weights
from qner.techniques.patterns import Pattern
from qner.tokens import fold
from qner.training.lessons import Lesson, examples_to_lessons
from qner.training.techniques import Settings

# Long runs of like characters or like words are what make a careless pattern backtrack.
_ORDEALS = [
    [*words, "?"]
    for first, rest in ("aa", "Aa", "AA", "11")
    for words in ([first + rest * 60], [first + rest * 4] * 60)
]


def train(examples: Sequence[Example], settings: Settings) -> Weights:
    Names(settings.names)
    for source, label in settings.patterns:
        _check_speed(Pattern(source, label))
    names = {"listed": list(settings.names), "learnt": _learn(examples_to_lessons(examples))}
    if not (settings.patterns or any(names.values())):
        raise DataError(
            "The dictionary would be empty. Give names, patterns, or examples that have entities."
        )
    params = {"patterns": [list(pair) for pair in settings.patterns]}
    return Weights("dictionary", params, {"names.json": np.frombuffer(orjson.dumps(names), "u1")})


def _check_speed(pattern: Pattern) -> None:
    try:
        for words in _ORDEALS:
            list(pattern.match(words))
    except TimeoutError:
        raise DataError(
            f"The pattern {pattern.source!r} backtracks too much on a long question. "
            "Take out any repeat of something that can match the same text in several ways."
        ) from None


def _learn(lessons: Sequence[Lesson]) -> list[tuple[str, str]]:
    """The names that are entities more often than not, each with its commonest label."""
    folded = [tuple(map(fold, lesson.words)) for lesson in lessons]
    labels = [{(a, b): label for a, b, label in tags_to_spans(x.tags)} for x in lessons]
    spellings = {
        words[first:stop]: " ".join(lesson.words[first:stop])
        for lesson, words, spans in zip(lessons, folded, labels, strict=True)
        for first, stop in spans
        if stop - first <= MOST_WORDS
    }
    candidates = Names((spelling, None) for spelling in spellings.values())
    uses: dict[tuple[str, ...], Counter[str | None]] = {}
    for words, spans in zip(folded, labels, strict=True):
        for first, stop, _ in candidates.match(words):
            uses.setdefault(words[first:stop], Counter())[spans.get((first, stop))] += 1
    learnt = []
    for name, spelling in spellings.items():
        counts = uses.get(name, Counter())
        if counts.pop(None, 0) < counts.total():
            learnt.append((spelling, str(counts.most_common(1)[0][0])))
    return learnt
