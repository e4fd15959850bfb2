"""How each technique is trained. Each is a module here, with a function `train`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Protocol

from qner.entities import Example
from qner.lexicon import Lexicon
from qner.techniques import Weights

TECHNIQUES = ("crf", "svm", "hmm", "dictionary")
FEATURE_SETS = ("full", "paper")


@dataclass(frozen=True)
class Settings:
    """With the paper's features there is no lexicon, and the examples are not varied."""

    features: str = "full"
    lexicon: Lexicon = field(default_factory=Lexicon.empty)
    seed: int = 0
    progress: bool = False
    #: For the dictionary: names and regular expressions, each with its label.
    names: Sequence[tuple[str, str | None]] = ()
    patterns: Sequence[tuple[str, str]] = ()


class Trainer(Protocol):
    def __call__(self, examples: Sequence[Example], settings: Settings) -> Weights:
        """Learn from `examples`. The same arguments give the same weights."""


def trainer(technique: str) -> Trainer:
    return import_module(f"{__name__}.{technique}").train
