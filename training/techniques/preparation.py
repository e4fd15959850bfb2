"""What a feature set means for the lessons and the lexicon."""

from collections.abc import Sequence

from qner.entities import Example
from qner.errors import DataError
from qner.lexicon import Lexicon
from qner.training.augmentation import with_variants
from qner.training.lessons import Lesson, examples_to_lessons
from qner.training.techniques import Settings


def prepare(examples: Sequence[Example], settings: Settings) -> tuple[list[Lesson], Lexicon]:
    lessons = examples_to_lessons(examples)
    if not lessons:
        raise DataError("There are no words to learn from. Give some labelled examples.")
    if settings.features == "paper":
        return lessons, Lexicon.empty()
    return with_variants(lessons, seed=settings.seed), settings.lexicon
