"""Find what would mislead training or flatter a score in labelled data."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from qner.entities import LABELS, Example
from qner.formats import Reading
from qner.tokens import folded_words, word_offsets
from qner.training.fingerprints import fingerprint
from qner.training.golden import golden_fingerprints


class Finding(NamedTuple):
    where: str
    text: str
    detail: str


class Findings(NamedTuple):
    conflicts: list[Finding]
    golden_overlap: list[Finding]
    duplicates: list[Finding]
    split_tokens: list[Finding]
    ambiguous_names: list[Finding]

    @property
    def is_sound(self) -> bool:
        """The other kinds are worth a look, but good data has them too."""
        return not (self.conflicts or self.golden_overlap)


def count(reading: Reading) -> dict[str, Any]:
    labels = Counter(span.label for example in reading.examples for span in example.spans)
    return {
        "format": reading.format,
        "examples": len(reading.examples),
        "without_entities": sum(not example.spans for example in reading.examples),
        "entities": {label: labels[label] for label in LABELS},
        "dropped": dict(reading.dropped),
        "skipped": dict(reading.skipped),
    }


def check(data: Mapping[str, Reading], golden: Mapping[str, Reading]) -> Findings:
    """Check some files as one set. Questions are compared as training compares them."""
    findings = Findings([], [], [], [], list(_ambiguous_names(data)))
    held = dict.fromkeys(golden_fingerprints(), "a golden set of qner's own")
    held.update((fingerprint(example.text), where) for where, example in _placed(golden))
    firsts: dict[str, tuple[str, Example]] = {}
    for where, example in _placed(data):
        text, key = example.text, fingerprint(example.text)
        if key in held:
            findings.golden_overlap.append(Finding(where, text, f"also in {held[key]}"))
        if key not in firsts:
            firsts[key] = where, example
        elif _labelling(firsts[key][1]) == _labelling(example):
            findings.duplicates.append(Finding(where, text, f"repeats {firsts[key][0]}"))
        else:
            detail = f"has {_show(example)}, but {firsts[key][0]} has {_show(firsts[key][1])}"
            findings.conflicts.append(Finding(where, text, detail))
        if split := _split_spans(example):
            findings.split_tokens.append(Finding(where, text, f"{_show(split)} splits a token"))
    return findings


def _placed(files: Mapping[str, Reading]) -> Iterator[tuple[str, Example]]:
    for name, reading in files.items():
        for place, example in zip(reading.places, reading.examples, strict=True):
            yield f"{name}, {place}", example


def _labelling(example: Example) -> list[tuple[str, str]]:
    return [(fingerprint(example.text[start:end]), label) for start, end, label in example.spans]


def _show(example: Example) -> str:
    spans = [f"{label} [{example.text[start:end]}]" for start, end, label in example.spans[:10]]
    return ", ".join(spans) + ", ..." * (len(example.spans) > 10) or "no entities"


def _split_spans(example: Example) -> Example | None:
    """The example with only those spans that no model can find, if it has any."""
    offsets = word_offsets(example.text) if example.spans else ()
    starts, ends = set(offsets[::2]), set(offsets[1::2])
    split = tuple(s for s in example.spans if s.start not in starts or s.end not in ends)
    return Example(example.text, split) if split else None


def _ambiguous_names(data: Mapping[str, Reading]) -> Iterator[Finding]:
    """Names with several labels, the commonest first, each placed at a use of its rarest label."""
    uses: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for where, (text, spans) in _placed(data):
        for start, end, label in spans:
            uses[" ".join(folded_words(text[start:end]))][label].append(where)
    several = [name for name, labels in uses.items() if len(labels) > 1]
    for name in sorted(several, key=lambda name: -sum(map(len, uses[name].values()))):
        labels = sorted(uses[name].items(), key=lambda item: len(item[1]))
        detail = ", ".join(f"{label} {len(places):,}" for label, places in labels)
        yield Finding(labels[0][1][0], name, detail)
