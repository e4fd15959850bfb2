"""Turn any technique's scores into well-formed spans, each with its probability."""

from collections.abc import Iterator, Sequence

import numpy as np

from qner.tags import EDGE, tags_to_spans
from qner.tokens import Sentence

_STATES = EDGE + 1
# A tag this far behind the best is as good as impossible. Together with regular rescaling, the
# floor keeps every product inside the range of a float.
_FLOOR = -30.0
_RESCALE_EVERY = 6


def word_mask(sentences: Sequence[Sentence], columns: int) -> np.ndarray:
    """Which cells of a batch are words, and not edges."""
    mask = np.arange(columns) <= np.array([[len(words)] for words, _ in sentences])
    mask[:, 0] = False
    return mask


class Decoder:
    """The forward-backward algorithm over a whole batch. It keeps no state between calls.

    `transitions` holds a log weight for each pair of states, the edge last. `scores` is laid out
    as `Technique.scores` describes.
    """

    def __init__(self, transitions: np.ndarray) -> None:
        step = np.exp(transitions.astype(np.float64))
        step[EDGE, EDGE] = 1
        self._step = step.tolist()
        # One product with this moves the forward sweep on and the backward sweep back.
        self._both_ways = np.block([[step, 0 * step], [0 * step, step.T]])

    def marginals(self, sentences: Sequence[Sentence], scores: np.ndarray) -> np.ndarray:
        """The probability of each tag at each word, and zeros at the edges."""
        joint, _, _ = self._sweep(sentences, scores)
        return (joint[..., :EDGE] / joint.sum(axis=2, keepdims=True)).swapaxes(0, 1)

    def spans(
        self, sentences: Sequence[Sentence], scores: np.ndarray
    ) -> Iterator[tuple[int, int, int, str, float]]:
        """Each span's sentence, first word, word past the last, label and probability.

        Spans are read off each word's likeliest tag, which finds all that are likelier than not.
        """
        joint, arrived, arriving = self._sweep(sentences, scores)
        tags, totals = joint.argmax(axis=2).T.ravel(), joint.sum(axis=2)
        for start, stop, label in tags_to_spans(tags):
            row, first = divmod(start, len(joint))
            tag = tags.item(start)
            probability = joint.item(first, row, tag) / totals.item(first, row)
            for i in range(1, stop - start):
                previous, tag = tag, tags.item(start + i)
                probability *= (
                    self._step[previous][tag]
                    * arrived.item(first + i, row, tag)
                    / arriving.item(first + i - 1, row, previous)
                )
            yield row, first - 1, first - 1 + stop - start, label, probability

    def _sweep(
        self, sentences: Sequence[Sentence], scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Unscaled marginals, and the backward sweep with and without each word's own odds.

        All three are indexed by column, then by sentence, then by state.
        """
        rows, columns, _ = scores.shape
        words = word_mask(sentences, columns)
        odds = np.exp(np.maximum(scores - scores.max(axis=2, keepdims=True), _FLOOR))
        arrived = np.empty((columns, rows, 2 * _STATES))
        arrived[..., :EDGE] = (odds * words[..., None]).swapaxes(0, 1)
        arrived[..., EDGE] = ~words.T
        arrived[..., _STATES:] = arrived[::-1, :, :_STATES]
        arriving = np.empty_like(arrived)
        arriving[0], previous = 1, arrived[0]
        for i, (current, inflow) in enumerate(zip(arrived[1:], arriving[1:], strict=True), 1):
            current *= previous.dot(self._both_ways, inflow)
            if i % _RESCALE_EVERY == 0:
                halves = current.reshape(-1, _STATES)
                halves /= halves.sum(axis=1, keepdims=True)
            previous = current
        backward = np.s_[::-1, :, _STATES:]
        return arrived[..., :_STATES] * arriving[backward], arrived[backward], arriving[backward]
