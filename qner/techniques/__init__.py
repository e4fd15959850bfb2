"""The ways to score words. Each kind is a module here, named as its artifacts name it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from qner.lexicon import Lexicon
from qner.tokens import Sentence


@dataclass(frozen=True)
class Weights:
    """All that training learns, as plain data.

    `params` must fit in JSON. An array whose name has a suffix, such as `network.onnx`, holds
    the bytes of that file.
    """

    kind: str
    params: Mapping[str, Any] = field(default_factory=dict)
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)
    lexicon: Lexicon = field(default_factory=Lexicon.empty)
    parts: tuple["Weights", ...] = ()


class Technique(Protocol):
    """What the decoder needs. A technique is safe to share between threads.

    One that is made of others lists them as `parts`.
    """

    #: Log weights from each state to each other, as `qner.tags.legal_transitions` lays them out.
    transitions: np.ndarray

    def scores(self, sentences: Sequence[Sentence]) -> np.ndarray:
        """A new array of log weights by sentence, column and tag.

        There are `qner.words.width` columns, and word `i` is in column `i + 1`. The other cells
        must be finite, and are ignored. A sentence's scores do not depend on its neighbours.
        """


def build(weights: Weights) -> Technique:
    """The class `Crf` of the module `crf` serves the kind "crf", and so on."""
    module = import_module(f"{__name__}.{weights.kind}")
    return getattr(module, weights.kind.capitalize())(weights)
