"""All the text that the shipped models learn from, tune on and are scored on."""

import gzip
import hashlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from qner.entities import Example, Span
from qner.errors import DataError
from qner.formats import read_examples, read_questions
from qner.training.fetching import COLLECTION
from qner.training.fingerprints import is_held_back
from qner.training.golden import WRITTEN_GOLDEN, drop_golden
from qner.training.questions import written_questions

# Questions of the pool that a first model found hard: a hash of each one's text, and its spans.
POOL_LABELS = COLLECTION / "pool" / "labels.tsv"


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def taught(examples: Iterable[Example]) -> list[Example]:
    return [example for example in examples if not is_held_back(example.text)]


def held_back(examples: Iterable[Example]) -> list[Example]:
    return [example for example in examples if is_held_back(example.text)]


class Corpus:
    """`data` is the folder that `qner data fetch` writes. No training set has a golden question."""

    def __init__(self, data: Path, pool: Path, free_text: Path) -> None:
        self._data, self._pool, self._free_text = data, pool, free_text

    @cached_property
    def real(self) -> list[Example]:
        paths = _files(self._data / "train", "*.jsonl")
        return drop_golden(example for path in paths for example in read_examples(path).examples)

    @cached_property
    def written(self) -> list[Example]:
        return drop_golden(written_questions())

    @cached_property
    def prose(self) -> list[Example]:
        return drop_golden(read_examples(self._free_text).examples)

    @cached_property
    def pool(self) -> list[str]:
        examples = []
        for path in _files(self._pool, "*.txt.gz"):
            with gzip.open(path) as file:
                examples += [Example(text) for text in read_questions(file)]  # type: ignore[arg-type]
        return list(dict.fromkeys(example.text for example in drop_golden(examples)))

    @cached_property
    def hard(self) -> list[Example]:
        """The questions of the pool that have labels."""
        rows = dict(line.split("\t") for line in POOL_LABELS.read_text("ascii").splitlines()[1:])
        found = ((text, rows.get(text_hash(text))) for text in self.pool)
        return [Example(text, _spans(spans)) for text, spans in found if spans]

    @cached_property
    def golden(self) -> dict[str, list[Example]]:
        paths = [path for path in _files(self._data / "golden", "*.jsonl") if path.stem != "cases"]
        return {
            path.name.partition(".")[0]: read_examples(path).examples
            for path in [*paths, WRITTEN_GOLDEN]
        }


def _files(folder: Path, pattern: str) -> list[Path]:
    if not (paths := sorted(folder.glob(pattern))):
        raise DataError(f"{folder} has no {pattern} file. See the recipe in docs/models.md.")
    return paths


def _spans(spelt: str) -> tuple[Span, ...]:
    fields = (span.split(":") for span in spelt.strip("-").split())
    return tuple(Span(int(start), int(end), label) for start, end, label in fields)
