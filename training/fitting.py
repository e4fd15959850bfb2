"""From examples to a calibrated tagger."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from qner.artifacts import SHIPPED
from qner.entities import Example
from qner.errors import DataError
from qner.lexicon import Lexicon
from qner.store import Store
from qner.tagger import UNCALIBRATED, Tagger
from qner.techniques import Weights
from qner.training.adaptation import adapt
from qner.training.calibration import calibrate
from qner.training.techniques import Settings, trainer

# Calibration needs examples that a model has not seen, yet the model should learn from all. So
# the calibration is that of a second model, trained on this many examples at most.
_PROBE = 1500
_FEWEST_TO_CALIBRATE = 100
_PLAIN = Settings()


def fit(
    examples: Sequence[Example],
    technique: str = "crf",
    settings: Settings = _PLAIN,
    *,
    base: Tagger | None = None,
) -> Tagger:
    """Train `technique` from nothing, or else adapt `base`."""
    if technique != "dictionary" and not any(example.text.strip() for example in examples):
        raise DataError("There are no examples to learn from. Give at least one.")
    if base:
        if settings.lexicon.is_empty:
            settings = replace(settings, lexicon=base.weights.lexicon)
        return Tagger(adapt(base, examples, settings), base.calibration)
    if technique != "dictionary" and not any(example.spans for example in examples):
        raise DataError("No example has an entity, so there is nothing to learn. Check the labels.")
    train = trainer(technique)
    weights = train(examples, settings)
    sample = Random(settings.seed).sample(examples, min(len(examples), 2 * _PROBE))
    seen = min(_PROBE, len(sample) * 2 // 3)
    if sum(bool(example.spans) for example in sample[:seen]) < _FEWEST_TO_CALIBRATE:
        return Tagger(weights, UNCALIBRATED)
    probe = train(sample[:seen], replace(settings, progress=False))
    return Tagger(weights, calibrate(probe, sample[seen:]))


def combine(parts: Sequence[Tagger], unseen: Sequence[Example]) -> Tagger:
    """Give each part an equal say. `unseen` calibrates the whole, and may be empty."""
    lexicon = max((part.weights.lexicon for part in parts), key=lambda found: len(found.traits))
    shares = {"shares": [1 / len(parts)] * len(parts)}
    weights = Weights("combination", shares, {}, lexicon, tuple(part.weights for part in parts))
    return Tagger(weights, calibrate(weights, unseen))


def shipped_lexicon() -> Lexicon:
    return Store(SHIPPED).resolve("fast").load().weights.lexicon
