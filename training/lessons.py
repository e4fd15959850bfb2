"""Examples in the form that models learn from: words, and how likely each tag is at each."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from qner.entities import Example
from qner.tags import TAGS, example_to_tags
from qner.tokens import Sentence, casing, text_to_sentence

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
