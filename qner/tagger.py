"""The one path from texts to entities."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from qner.decoding import Decoder
from qner.entities import Entity
from qner.techniques import Weights, build
from qner.tokens import Sentence, text_to_sentence, word_offsets
from qner.words import batches

# Enough to share out numpy's fixed costs, and few enough to stay in the processor's cache.
_CELLS = 1024
# Only this many texts are held as words at once, which bounds memory and the collector's pauses.
_TEXTS = 1000
_MARGIN = 1e-9


def log_odds(probability: float) -> float:
    return math.log((probability + _MARGIN) / (1 - probability + _MARGIN))


class Calibration(NamedTuple):
    """Platt scaling: a straight line from a model's log odds to the true ones."""

    slope: float = 1.0
    intercept: float = 0.0

    def score(self, probability: float) -> float:
        return 0.5 + math.tanh((self.slope * log_odds(probability) + self.intercept) / 2) / 2


UNCALIBRATED = Calibration()


class Tagger:
    """A model that is ready to tag. It is safe to share between threads."""

    def __init__(
        self,
        weights: Weights,
        calibration: Calibration = UNCALIBRATED,
        *,
        name: str = "unsaved",
        version: str = "",
    ) -> None:
        self.weights, self.calibration = weights, calibration
        self.name, self.version = name, version
        self.technique = build(weights)
        self.decoder = Decoder(self.technique.transitions)

    def __repr__(self) -> str:
        return f"<Tagger {self.name}@{self.version}>"

    def tag(self, text: str) -> list[Entity]:
        """The entities of `text`, in order. They never overlap."""
        return self.tag_batch([text])[0]

    def tag_batch(self, texts: Iterable[str]) -> list[list[Entity]]:
        """What `tag` gives for each text, many times faster."""
        if isinstance(texts, str):
            raise TypeError("tag_batch takes several texts. For one, use tag.")
        remaining, found = iter(texts), []
        while some := list(islice(remaining, _TEXTS)):
            found += self._tag(some)
        return found

    def _tag(self, texts: list[str]) -> list[list[Entity]]:
        found: list[list[Entity]] = [[] for _ in texts]
        for batch, sentences, scores in self.scored(list(map(text_to_sentence, texts))):
            for row, first, stop, label, probability in self.decoder.spans(sentences, scores):
                text, entities = texts[batch[row]], found[batch[row]]
                if not entities:
                    offsets = word_offsets(text, sentences[row].words)
                start, end = offsets[2 * first], offsets[2 * stop - 1]
                score = self.calibration.score(probability)
                entities.append(Entity(text[start:end], label, start, end, score))
        return found

    def confidence(self, texts: Sequence[str]) -> list[float]:
        """For each text, the probability of the best tag at its least certain word."""
        least = np.ones(len(texts))
        for batch, sentences, scores in self.scored(list(map(text_to_sentence, texts))):
            best = self.decoder.marginals(sentences, scores).max(axis=2)
            least[batch] = best.min(axis=1, initial=1, where=best > 0)
        return least.tolist()

    def scored(
        self, sentences: Sequence[Sentence]
    ) -> Iterator[tuple[list[int], list[Sentence], np.ndarray]]:
        """The indices, sentences and scores of each batch of like length."""
        lengths = [len(words) for words, _ in sentences]
        for batch in batches(range(len(sentences)), lengths, _CELLS):
            chosen = [sentences[i] for i in batch]
            yield batch, chosen, self.technique.scores(chosen)

    def warm(self) -> None:
        """Open every part and index now, even those that most questions never reach."""
        waiting = [self.technique]
        for technique in waiting:
            technique.scores([text_to_sentence("Is it warm in Lisbon, or in New York?")] * 16)
            waiting += getattr(technique, "parts", ())
