"""Lists of names, and regular expressions."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np
import orjson

from qner.names import Names
from qner.tags import OUTSIDE, TAGS, legal_transitions, span_to_tags
from qner.techniques import Weights
from qner.techniques.patterns import Pattern
from qner.tokens import Sentence, fold
from qner.words import width

# Log odds for each word. In a combination, what the user stated outweighs another model and what
# was learnt sways it, but a list that lacks a name says little against it.
_STATED, _LEARNT, _SILENCE = 25.0, 5.0, -0.2

_log = logging.getLogger(__name__)


class Dictionary:
    """Where matches overlap, a listed name beats a pattern, and a pattern beats a learnt name."""

    def __init__(self, weights: Weights) -> None:
        self.transitions = legal_transitions()
        names = orjson.loads(weights.arrays["names.json"].tobytes())
        self._listed, self._learnt = Names(names["listed"]), Names(names["learnt"])
        self._patterns = [Pattern(*pair) for pair in weights.params["patterns"]]

    def scores(self, sentences: Sequence[Sentence]) -> np.ndarray:
        scores = np.full((len(sentences), width(sentences), len(TAGS)), _SILENCE, np.float32)
        scores[..., OUTSIDE] = 0
        for row, (words, _) in zip(scores[:, 1:], sentences, strict=True):
            taken = bytearray(len(words))
            for first, stop, label, odds in self._matches(words):
                if not any(taken[first:stop]):
                    taken[first:stop] = b"\1" * (stop - first)
                    tags = span_to_tags(label, stop - first) if label else OUTSIDE
                    row[np.arange(first, stop), tags] = odds
        return scores

    def _matches(self, words: list[str]) -> Iterator[tuple[int, int, str | None, float]]:
        folded = [fold(word) for word in words]
        yield from ((*match, _STATED) for match in self._listed.match(folded))
        for pattern in self._patterns:
            try:
                spans = sorted(pattern.match(words), key=lambda span: (span[0], -span[1]))
            except TimeoutError:
                _log.warning("The pattern %r ran too long, and was skipped once.", pattern.source)
            else:
                yield from ((*span, pattern.label, _STATED) for span in spans)
        yield from ((*match, _LEARNT) for match in self._learnt.match(folded))
