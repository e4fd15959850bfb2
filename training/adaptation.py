"""Adapt a model to a user's own questions, by a CRF that learns only its corrections."""

from collections.abc import Sequence
from random import Random

import numpy as np

from qner.entities import Example
from qner.tagger import Tagger
from qner.techniques import Weights
from qner.tokens import Sentence
from qner.training.augmentation import lowercase
from qner.training.lessons import Lesson, examples_to_lessons, pad, shuffled_batches, unpad
from qner.training.progress import progress_bar
from qner.training.questions import written_questions
from qner.training.techniques import Settings
from qner.training.techniques.evidence import blank_crf
from qner.training.techniques.refinement import Refiner

# The base model's own answers to this many general questions are taught too, so that it keeps them.
REHEARSED = 5000
EPOCHS = 12
RATE = 0.07
DROPOUT = 0.3
_FEATURES = 100_000


def adapt(base: Tagger, examples: Sequence[Example], settings: Settings) -> Weights:
    random = Random(settings.seed)
    own = examples_to_lessons(examples)
    own += [lowercase(lesson) for lesson in own if lowercase(lesson).words != lesson.words]
    general = examples_to_lessons(random.sample(written_questions(), REHEARSED))
    lessons = own + [lowercase(x) if i % 3 == 0 else x for i, x in enumerate(general)]
    sentences = [lesson.sentence for lesson in lessons]
    scores, beliefs = _opinions(base, sentences)
    lessons[len(own) :] = map(Lesson, sentences[len(own) :], beliefs[len(own) :])

    blank = blank_crf(
        sentences[: len(own)], settings.lexicon, reach=2, words=_FEATURES, pairs=_FEATURES
    )
    refiner = Refiner(blank, base.technique.transitions, dropout=DROPOUT, seed=settings.seed)
    with progress_bar("Adapting", EPOCHS, shown=settings.progress) as advance:
        for epoch in range(EPOCHS):
            rate = RATE * (1 - epoch / EPOCHS)
            for batch in shuffled_batches(
                range(len(lessons)), 500, random, lambda i: len(scores[i])
            ):
                refiner.step([lessons[i] for i in batch], rate, pad([scores[i] for i in batch]))
            advance()
    parts = (base.weights, refiner.weights(most=_FEATURES))
    return Weights("combination", {"shares": [1, 1]}, {}, settings.lexicon, parts)


def _opinions(
    base: Tagger, sentences: Sequence[Sentence]
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The base model's scores for each sentence, and the probabilities that they come to."""
    scored = list(base.scored(sentences))
    return (
        unpad(((batch, s - s.max(axis=2, keepdims=True)) for batch, _, s in scored), sentences),
        unpad(((batch, base.decoder.marginals(some, s)) for batch, some, s in scored), sentences),
    )
