"""What the neural techniques share: their inputs, and the only use of onnxruntime."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from qner.features import Described
from qner.table import Table
from qner.tags import TAGS, legal_transitions
from qner.techniques import Weights
from qner.tokens import Sentence
from qner.words import WordCache

# Word vectors are stored as int8, with a standard deviation of 32.
VECTOR_SCALE = 1 / 48


def import_runtime() -> Any:
    """Import onnxruntime, which reports on its use unless it is told beforehand not to."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


class Network:
    """A word is the sum of its features' embeddings, its word vector and its lexicon matches."""

    _CACHED_WORDS = 40_000

    def __init__(self, weights: Weights) -> None:
        self.transitions = legal_transitions()
        self._arrays, self._lexicon = weights.arrays, weights.lexicon
        self._table = Table(weights.arrays["table"])
        self._unit = np.float32(weights.params["unit"])
        self._words = WordCache(weights.lexicon, self._embed, self._CACHED_WORDS)

    def scores(self, sentences: Sequence[Sentence]) -> np.ndarray:
        hashes, words = self._words.look_up(sentences)
        matches, run = self._lexicon.matches(hashes), self._session.run
        scores = np.zeros((*hashes.shape, len(TAGS)), np.float32)
        # One at a time: int8 scales follow the input, so batch mates would sway each other.
        for row, sentence in enumerate(sentences):
            own = np.s_[row : row + 1, : len(sentence.words) + 2]
            inputs = {"words": words[own], "matches": matches[own], **self._extra_inputs(sentence)}
            [scores[own]] = run(None, inputs)
        return scores

    def _extra_inputs(self, sentence: Sentence) -> dict[str, np.ndarray]:
        return {}

    def _embed(self, words: Described) -> np.ndarray:
        embeddings = self._arrays["embeddings"].take(self._table.find(words.features), axis=0)
        sums = embeddings.sum(axis=1, dtype=np.float32) * self._unit
        return np.hstack([sums, self._lexicon.vectors(words.rows) * np.float32(VECTOR_SCALE)])

    @cached_property
    def _session(self) -> Any:
        """Opened at first use, since a second opinion may never be asked for."""
        runtime = import_runtime()
        options = runtime.SessionOptions()
        # Workers are the unit of parallelism, and a session with no threads survives a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every shape ever seen.
        session = runtime.InferenceSession(
            self._arrays["network.onnx"].tobytes(),
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused operator is the slower.
        )
        session._model_bytes = None  # It keeps this copy only in case the provider is changed.
        return session
