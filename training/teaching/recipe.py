"""How the shipped models are made. Each slow stage is kept on disk, so a rerun resumes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np
import torch

from qner.features import FEATURES
from qner.files import atomic
from qner.lexicon import Lexicon
from qner.table import Table
from qner.tagger import Tagger
from qner.tags import legal_transitions
from qner.techniques import Weights
from qner.tokens import text_to_sentence
from qner.training.augmentation import Augmenter
from qner.training.calibration import calibrate
from qner.training.golden import drop_golden
from qner.training.lessons import Lesson, examples_to_lessons, shuffled_batches
from qner.training.progress import progress_bar
from qner.training.questions import written_questions
from qner.training.teaching.corpus import Corpus, held_back, taught
from qner.training.teaching.export import export
from qner.training.teaching.inputs import Embedder, feature_table
from qner.training.teaching.learner import Learner
from qner.training.teaching.student import Student
from qner.training.teaching.transformer import Transformer
from qner.training.techniques.evidence import blank_crf
from qner.training.techniques.refinement import Refiner

PRETRAINED = "sentence-transformers/all-MiniLM-L12-v2"
# Chosen on the held-back questions.
CASCADE = {"sure": 0.85, "share": 0.6}
_DROPOUT = 0.2
_RARE_RULES = "acronyms"
# The transformer reads the spelling of a word for itself.
_BEYOND_SPELLING = FEATURES[FEATURES.index("shape") :]


class Recipe:
    def __init__(self, corpus: Corpus, lexicon: Lexicon, work: Path, *, seed: int) -> None:
        self.corpus, self.lexicon, self._work, self._seed = corpus, lexicon, work, seed

    def default(self) -> Tagger:
        parts = (
            export(self._revised("revised-student", self._bilstm, self.student, rate=4e-4)),
            export(self._revised("revised-expert", self._transformer, self.expert, rate=2e-5)),
        )
        return self._calibrated(Weights("cascade", CASCADE, {}, self.lexicon, parts))

    def fast(self) -> Tagger:
        epochs, random = self._distillation(8, strength=0.6), Random(self._seed)
        sentences = [lesson.sentence for lesson in [*self._everything, *epochs[0]]]
        blank = blank_crf(sentences, self.lexicon, reach=2, words=200_000, pairs=200_000)
        refiner = Refiner(blank, legal_transitions(), dropout=_DROPOUT, seed=self._seed)
        steps = [b for lessons in epochs for b in shuffled_batches(lessons, 3000, random)]
        with progress_bar("Learning", len(steps)) as advance:
            for i, lessons in enumerate(steps):
                refiner.step(lessons, 0.06 * min(1, 2 * (1 - i / len(steps))))
                advance()
        return self._calibrated(refiner.weights(most=70_000))

    def teacher(self) -> Learner:
        """The pretrained transformer, fine-tuned on the labelled sets. It labels the pool."""

        def train() -> Learner:
            sentences = [lesson.sentence for lesson in self._labelled]
            table = feature_table(sentences, self.lexicon, features=_BEYOND_SPELLING, most=12_000)
            teacher = self._transformer(table)
            epochs = self._varied([self._labelled] * 2, strength=0.7)
            teacher.fit(epochs, rate=1e-3, pretrained_rate=1.5e-4, cells=1000, seed=self._seed)
            return teacher

        return self._stage("teacher", self._transformer, train)

    def expert(self) -> Learner:
        """The teacher, trained further on hard questions. It gives the second opinion."""

        def train() -> Learner:
            expert, corpus = self.teacher(), self.corpus
            everyday = examples_to_lessons(taught([*corpus.written, *corpus.prose]))
            real = examples_to_lessons(taught(corpus.real))
            epochs = self._varied(
                [self._hard + everyday + real[i::6] for i in (0, 3)], strength=0.7
            )
            expert.fit(epochs, rate=7e-4, pretrained_rate=1e-4, cells=1000, seed=self._seed)
            return expert

        return self._stage("expert", self._transformer, train)

    def student(self) -> Learner:
        def train() -> Learner:
            sentences = [lesson.sentence for lesson in self._everything]
            table = feature_table(sentences, self.lexicon, features=FEATURES, most=50_000)
            student = self._bilstm(table)
            student.fit(self._distillation(9, strength=1.0), rate=4e-3, cells=2000, seed=self._seed)
            return student

        return self._stage("student", self._bilstm, train)

    @cached_property
    def pool(self) -> list[Lesson]:
        """The pool's questions that have no labels, with the teacher's probabilities."""
        hard = {example.text for example in self.corpus.hard}
        sentences = [text_to_sentence(text) for text in self.corpus.pool if text not in hard]
        path = self._work / "pool.npy"
        if not path.exists():
            targets = np.concatenate([x.targets for x in self.teacher().label(sentences)])
            with atomic(path) as draft, draft.open("wb") as file:
                np.save(file, targets)
        ends = np.cumsum([len(words) for words, _ in sentences])
        lessons = map(Lesson, sentences, np.split(np.load(path), ends))
        return [lesson for lesson in lessons if lesson.words]

    @cached_property
    def _labelled(self) -> list[Lesson]:
        corpus = self.corpus
        return examples_to_lessons(taught([*corpus.real, *corpus.written, *corpus.prose]))

    @cached_property
    def _hard(self) -> list[Lesson]:
        return examples_to_lessons(taught(self.corpus.hard))

    @property
    def _everything(self) -> list[Lesson]:
        return [*self._labelled, *self._hard, *self.pool]

    def _revised(
        self, name: str, make: Callable[[Table], Learner], get: Callable[[], Learner], rate: float
    ) -> Learner:
        """A gentle last pass, which stresses everyday questions and rules that are seldom shown."""

        def train() -> Learner:
            rules = examples_to_lessons(taught(drop_golden(written_questions(_RARE_RULES))))
            others = Random(self._seed).sample([*self._labelled, *self._hard], 8000)
            everyday = examples_to_lessons(taught(self.corpus.written))
            epochs = self._varied([rules * 3 + everyday + others], strength=0.7)
            learner = get()
            learner.fit(epochs, rate=rate, pretrained_rate=rate, cells=1000, seed=self._seed)
            return learner

        return self._stage(name, make, train)

    def _distillation(self, epochs: int, *, strength: float) -> list[list[Lesson]]:
        """Each epoch has all the labelled questions, and another third of the pool."""
        chosen = [[*self._labelled, *self._hard, *self.pool[i % 3 :: 3]] for i in range(epochs)]
        return self._varied(chosen, strength=strength)

    def _varied(self, epochs: Sequence[list[Lesson]], *, strength: float) -> list[list[Lesson]]:
        augmenter = Augmenter(self._labelled, seed=self._seed)
        return [[augmenter.vary(x, strength=strength) for x in lessons] for lessons in epochs]

    def _calibrated(self, weights: Weights) -> Tagger:
        unseen = held_back([*self.corpus.real, *self.corpus.written])
        return Tagger(weights, calibrate(weights, unseen))

    def _transformer(self, table: Table) -> Learner:
        embedder = Embedder(table, self.lexicon, dropout=_DROPOUT)
        return Learner(embedder, Transformer(PRETRAINED, embedder.width))

    def _bilstm(self, table: Table) -> Learner:
        embedder = Embedder(table, self.lexicon, dropout=_DROPOUT)
        return Learner(embedder, Student(embedder.width, hidden=128, layers=2, dropout=0.1))

    def _stage(
        self, name: str, make: Callable[[Table], Learner], train: Callable[[], Learner]
    ) -> Learner:
        path = self._work / f"{name}.pt"
        if not path.exists():
            torch.manual_seed(self._seed)
            learner = train()
            with atomic(path) as draft:
                torch.save(
                    [torch.tensor(learner.embedder.table.entries), learner.state_dict()], draft
                )
        entries, state = torch.load(path)
        learner = make(Table(entries.numpy()))
        learner.load_state_dict(state)
        return learner
