"""Score a model on a golden set, the same from the service and from the command line."""

from typing import Any

from qner.formats import Reading
from qner.scoring import score
from qner.tagger import Tagger


def evaluate(
    tagger: Tagger, reading: Reading, *, alpha: float = 1.0, max_errors: int = 100
) -> dict[str, Any]:
    """The object that `/evaluate` returns."""
    found = tagger.tag_batch(example.text for example in reading.examples)
    return {
        **score(reading.examples, found, alpha=alpha, max_errors=max_errors),
        "model": {"name": tagger.name, "version": tagger.version},
        "dropped": dict(reading.dropped),
        **({"skipped": dict(reading.skipped)} if reading.skipped else {}),
    }
