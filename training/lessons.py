"""Examples in the form that models learn from: words, and how likely each tag is at each."""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any, NamedTuple, TypeVar

import numpy as np

from qner.entities import Example
from qner.tags import TAGS, example_to_tags
from qner.tokens import Sentence, casing, text_to_sentence
from qner.words import batches

T = TypeVar("T")
ONE_HOT = np.eye(len(TAGS), dtype=np.float16)


class Lesson(NamedTuple):
    """`targets` has a row a word: one-hot from labels, or a teacher's probabilities."""

    sentence: Sentence
    targets: np.ndarray

    @classmethod
    def of(cls, words: list[str], targets: np.ndarray) -> "Lesson":
        return cls(Sentence(words, casing(" ".join(words))), targets)

    @property
    def words(self) -> list[str]:
        return self.sentence.words

    @property
    def tags(self) -> np.ndarray:
        return self.targets.argmax(axis=1)


def examples_to_lessons(examples: Iterable[Example]) -> list[Lesson]:
    lessons = (Lesson(text_to_sentence(e.text), ONE_HOT[example_to_tags(e)]) for e in examples)
    return [lesson for lesson in lessons if lesson.words]


def shuffled_batches(
    items: Sequence[T],
    cells: int,
    random: Random,
    length: Callable[[Any], int] = lambda lesson: len(lesson.words),
) -> list[list[T]]:
    """One epoch's batches, each of lessons of like length."""
    order = random.sample(range(len(items)), len(items))
    found = [[items[i] for i in b] for b in batches(order, list(map(length, items)), cells)]
    random.shuffle(found)
    return found


def pad(rows: Sequence[np.ndarray]) -> np.ndarray:
    """Lay out arrays that have a row a word like a batch of scores, with zeros at the edges."""
    padded = np.zeros((len(rows), max(map(len, rows)) + 2, len(TAGS)), np.float32)
    for cells, row in zip(padded, rows, strict=True):
        cells[1 : len(row) + 1] = row
    return padded


def unpad(
    batches: Iterable[tuple[Sequence[int], np.ndarray]], sentences: Sequence[Sentence]
) -> list[np.ndarray]:
    """From each batch's indices and scores, an array for each sentence with a row a word."""
    rows = {
        i: row[1 : len(sentences[i].words) + 1].astype(np.float16)
        for batch, scores in batches
        for i, row in zip(batch, scores, strict=True)
    }
    return [rows[i] for i in range(len(sentences))]
