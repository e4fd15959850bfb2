"""Keep the questions that we measure on out of training."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from qner.entities import Example
from qner.formats import read_examples
from qner.training.fingerprints import fingerprint

_FOLDER = Path(__file__).parent / "collection" / "golden"
WRITTEN_GOLDEN = _FOLDER / "written.xml.txt"
CASES = _FOLDER / "cases.jsonl"
# The other golden sets are public text, which the project does not carry.
FINGERPRINTS = _FOLDER / "fingerprints.txt"


@cache
def golden_fingerprints() -> frozenset[str]:
    """The fingerprint of every question in the project's golden sets."""
    carried = [e.text for path in (WRITTEN_GOLDEN, CASES) for e in read_examples(path).examples]
    return frozenset([*FINGERPRINTS.read_text("ascii").split(), *map(fingerprint, carried)])


def drop_golden(examples: Iterable[Example], also: Iterable[Example] = ()) -> list[Example]:
    """`examples` without the project's golden questions, and without those of `also`."""
    golden = golden_fingerprints() | {fingerprint(example.text) for example in also}
    return [example for example in examples if fingerprint(example.text) not in golden]
