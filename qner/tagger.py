"""The one path from texts to entities."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from qner.decoding import Decoder
from qner.entities import Entity
from qner.techniques import Weights, build
from qner.tokens import text_to_sentence, word_offsets
from qner.words import batches

# Enough to share out numpy's fixed costs, and few enough to stay in the processor's cache.
_CELLS = 2048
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
        self._technique = build(weights)
        self._decoder = Decoder(self._technique.transitions)

    def __repr__(self) -> str:
        return f"<Tagger {self.name}@{self.version}>"

    def tag(self, text: str) -> list[Entity]:
        """The entities of `text`, in order. They never overlap."""
        return self.tag_batch([text])[0]

    def tag_batch(self, texts: Iterable[str]) -> list[list[Entity]]:
        """What `tag` gives for each text, many times faster."""
        if isinstance(texts, str):
            raise TypeError("tag_batch takes several texts. For one, use tag.")
        texts = list(texts)
        sentences = list(map(text_to_sentence, texts))
        lengths = [len(words) for words, _ in sentences]
        found: list[list[Entity]] = [[] for _ in texts]
        for batch in batches(range(len(texts)), lengths, _CELLS):
            chosen = [sentences[i] for i in batch]
            spans = self._decoder.spans(chosen, self._technique.scores(chosen))
            for row, first, stop, label, probability in spans:
                text, entities = texts[batch[row]], found[batch[row]]
                if not entities:
                    offsets = word_offsets(text)
                start, end = offsets[2 * first], offsets[2 * stop - 1]
                score = self.calibration.score(probability)
                entities.append(Entity(text[start:end], label, start, end, score))
        return found
