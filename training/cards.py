"""Store a trained model together with where it came from and how well it does."""

import hashlib
import platform
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from types import MappingProxyType
from typing import Any

import orjson

from qner.artifacts import Artifact
from qner.entities import Example
from qner.scoring import score
from qner.store import Store
from qner.tagger import Tagger
from qner.techniques import Weights

Sets = Mapping[str, Sequence[Example]]

_LIBRARIES = ("qner", "numpy", "onnxruntime", "python-crfsuite", "scikit-learn", "torch")
_CREDITS = Path(__file__).parent / "collection" / "credits.md"
_PURPOSE = """\
Finds people (PER), places (LOC) and organisations (ORG) in English questions. It is not meant for
long documents or other languages, nor for redaction, since it misses some names."""


def save(
    store: Store,
    name: str,
    tagger: Tagger,
    *,
    technique: str,
    seed: int,
    data: Sets,
    golden: Sets = MappingProxyType({}),
    notes: str = "",
) -> Artifact:
    """`data` and `golden` are sets of examples by name. No text of theirs is stored."""
    facts = {
        "technique": technique,
        "seed": seed,
        "data": {key: _fingerprint(examples) for key, examples in data.items()},
        "libraries": {"python": platform.python_version(), **dict(_library_versions())},
        "golden": {key: _scores(tagger, examples) for key, examples in golden.items()},
    }
    card = "\n".join(_card(name, tagger.weights, facts, notes))
    return store.add(name, tagger, facts=facts, card=card)


def _fingerprint(examples: Sequence[Example]) -> dict[str, Any]:
    content = orjson.dumps(examples, default=tuple)
    return {"examples": len(examples), "sha256": hashlib.sha256(content).hexdigest()}


def _scores(tagger: Tagger, examples: Sequence[Example]) -> dict[str, Any]:
    report = score(examples, tagger.tag_batch(example.text for example in examples))
    return {
        key: report[key] for key in ("examples", "precision", "recall", "f_measure", "interval")
    }


def _library_versions() -> Iterator[tuple[str, str]]:
    for library in _LIBRARIES:
        try:
            yield library, version(library)
        except PackageNotFoundError:
            continue


def _card(name: str, weights: Weights, facts: Mapping[str, Any], notes: str) -> Iterator[str]:
    yield f"# {name}\n\n{_PURPOSE}\n\nTechnique: {_structure(weights)}. Seed: {facts['seed']}.\n"
    if notes:
        yield f"{notes}\n"
    if facts["data"]:
        yield "## Training data\n\n| Set | Examples |\n| --- | --- |"
        yield from (f"| {_cell(key)} | {row['examples']:,} |" for key, row in facts["data"].items())
        yield ""
    if facts["golden"]:
        yield "## Golden scores\n\n| Set | Precision | Recall | F1 |\n| --- | --- | --- | --- |"
        for key, row in facts["golden"].items():
            figures = (
                f"{100 * row[measure]:.1f}" for measure in ("precision", "recall", "f_measure")
            )
            yield f"| {_cell(key)} | {' | '.join(figures)} |"
        yield ""
    if not weights.lexicon.is_empty:
        yield "## Credits\n\nThe shipped models and their lexicon derive from these sources.\n"
        yield _CREDITS.read_text("utf-8").partition("\n\n")[2]


def _structure(weights: Weights) -> str:
    parts = ", ".join(map(_structure, weights.parts))
    return f"{weights.kind} ({parts})" if parts else weights.kind


def _cell(text: str) -> str:
    return "".join(c if c.isalnum() or c in " ,.-_()" else "_" for c in text)
