"""Vary lessons the way real questions vary: casing, typos, punctuation and unheard-of names."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from string import ascii_lowercase

import numpy as np

from qner.entities import LABELS
from qner.tags import span_to_tags, tags_to_spans
from qner.training.lessons import ONE_HOT, Lesson

_MINOR_WORDS = {"a", "an", "and", "as", "at", "by", "for", "in", "of", "on", "or", "the", "to"}
# A word in this share of a label's names, such as "river" or "bank", is kept in invented ones.
_GENERIC_SHARE = 0.003


class Augmenter:
    """Upper case and Title Case need no lessons: models see them as lowercase."""

    def __init__(self, lessons: Sequence[Lesson], *, seed: int) -> None:
        self._random = Random(seed)
        self._lessons = lessons
        names: dict[str, dict[tuple[str, ...], None]] = {label: {} for label in LABELS}
        for lesson in lessons:
            for first, stop, label in tags_to_spans(lesson.tags):
                names[label][tuple(word.lower() for word in lesson.words[first:stop])] = None
        self._names = {label: list(found) for label, found in names.items()}
        counts = {label: Counter(w for name in names[label] for w in name) for label in LABELS}
        self._generic = {
            label: {
                w for w, n in counts[label].items() if n > 2 + _GENERIC_SHARE * len(names[label])
            }
            for label in ("LOC", "ORG")
        } | {"PER": _MINOR_WORDS}
        self._stock = {label: [w for w in counts[label] if w.isalpha()] for label in LABELS}

    def vary(self, lesson: Lesson, *, strength: float = 1.0) -> Lesson:
        """A variant of `lesson`, which may be the lesson itself."""
        for change, chance in (
            (self.swap_names, 0.04),
            (self.invent_names, 0.08),
            (self._add_context, 0.02),
            (self._mistype, 0.06),
            (self._drop_end_mark, 0.15),
            (self._drop_punctuation, 0.04),
            (self._headline, 0.02),
            (self._slip_shift_key, 0.05),
            (lowercase, 0.25),
        ):
            if self._random.random() < chance * strength:
                lesson = change(lesson)
        return lesson

    def invent_names(self, lesson: Lesson) -> Lesson:
        """Respell names so that no lexicon knows them, and only the context can tell."""
        words = list(lesson.words)
        for first, stop, label in tags_to_spans(lesson.tags):
            for i in range(first, stop):
                word = words[i]
                keep = word.lower() in self._generic[label] or len(word) < 3 or not word.isalpha()
                if not keep and self._random.random() < 0.8:
                    words[i] = _cased_like(word, self._coin(label, acronym=word.isupper()))
        return Lesson.of(words, lesson.targets)

    def swap_names(self, lesson: Lesson) -> Lesson:
        """Put other names of the same label in, rare ones as often as famous ones."""
        words, targets = list(lesson.words), list(lesson.targets)
        for first, stop, label in reversed([*tags_to_spans(lesson.tags)]):
            name = self._random.choice(self._names[label])
            capitals = not words[first].islower()
            words[first:stop] = [_headline_word(word) if capitals else word for word in name]
            targets[first:stop] = ONE_HOT[span_to_tags(label, len(name))]
        return Lesson.of(words, np.array(targets))

    def _coin(self, label: str, *, acronym: bool) -> str:
        if acronym or not self._stock[label]:
            return "".join(self._random.choices(ascii_lowercase, k=self._random.randint(3, 4)))
        head, tail = self._random.choices(self._stock[label], k=2)
        return head[: len(head) // 2 + 1] + tail[len(tail) // 2 :]

    def _add_context(self, lesson: Lesson) -> Lesson:
        before = self._random.choice(self._lessons)
        if lesson.sentence.casing != before.sentence.casing:
            before, lesson = lowercase(before), lowercase(lesson)
        return Lesson.of(before.words + lesson.words, np.vstack([before.targets, lesson.targets]))

    def _mistype(self, lesson: Lesson) -> Lesson:
        words = list(lesson.words)
        if long := [i for i, word in enumerate(words) if len(word) > 3 and word.isalpha()]:
            i = self._random.choice(long)
            at = self._random.randrange(1, len(words[i]) - 1)
            head, a, b, tail = words[i][:at], words[i][at], words[i][at + 1], words[i][at + 2 :]
            other = self._random.choice("aeiou" if a in "aeiou" else ascii_lowercase)
            words[i] = head + self._random.choice([b, b + a, a + a + b, other + b]) + tail
        return Lesson.of(words, lesson.targets)

    def _drop_end_mark(self, lesson: Lesson) -> Lesson:
        """Leave the question mark out, or now and then type a full stop for it."""
        if lesson.words[-1] != "?" or len(lesson.words) == 1:
            return lesson
        if self._random.random() < 0.15:
            return Lesson(lesson.sentence._replace(words=[*lesson.words[:-1], "."]), lesson.targets)
        return Lesson.of(lesson.words[:-1], lesson.targets[:-1])

    def _drop_punctuation(self, lesson: Lesson) -> Lesson:
        tags = lesson.tags
        kept = [i for i, word in enumerate(lesson.words) if tags[i] or word[0].isalnum()]
        return Lesson.of([lesson.words[i] for i in kept], lesson.targets[kept]) if kept else lesson

    def _headline(self, lesson: Lesson) -> Lesson:
        return Lesson.of([_headline_word(word) for word in lesson.words], lesson.targets)

    def _slip_shift_key(self, lesson: Lesson) -> Lesson:
        words = [self._slip(word) for word in lesson.words]
        return Lesson.of(words, lesson.targets)

    def _slip(self, word: str) -> str:
        luck = self._random.random()
        if word.islower():
            return word.upper() if luck < 0.02 else word.capitalize() if luck < 0.1 else word
        return word.lower() if luck < 0.4 else word


def with_variants(lessons: Sequence[Lesson], *, seed: int) -> list[Lesson]:
    """The lessons, and a variant of each that differs. Half of the variants are lowercase."""
    augmenter = Augmenter(lessons, seed=seed)
    variants = (augmenter.vary(lowercase(x) if i % 2 else x) for i, x in enumerate(lessons))
    return [*lessons, *(v for v, x in zip(variants, lessons, strict=True) if v.words != x.words)]


def lowercase(lesson: Lesson) -> Lesson:
    return Lesson.of([word.lower() for word in lesson.words], lesson.targets)


def _headline_word(word: str) -> str:
    return word if word in _MINOR_WORDS else word[0].upper() + word[1:]


def _cased_like(model: str, word: str) -> str:
    return word.upper() if model.isupper() else word if model.islower() else word.capitalize()
