"""What every format is read into, and the checks that all of them share."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from qner.entities import Example, Span
from qner.formats.text import Fault, quote

_SPELLINGS = {
    "PER": "per pers person persons people",
    "LOC": "loc location locations gpe place places fac facility",
    "ORG": "org organization organizations organisation organisations company corporation",
}
_LABELS = {word: label for label, words in _SPELLINGS.items() for word in words.split()}
_SURROGATE = re.compile("[\ud800-\udfff]")


class Row(NamedTuple):
    """An example as its file gives it: spans in any order, with labels in any spelling."""

    place: int | str
    text: str
    spans: Sequence[Span]
    opens_document: bool = False


class Skipped(NamedTuple):
    """A row that its own file marks as not labelled."""

    reason: str


def our_label(spelling: str) -> str | None:
    return _LABELS.get(spelling.strip().lower())


def is_label(spelling: str) -> bool:
    """Whether a word is known for a label even where nothing else marks it as one."""
    return spelling.lower() in _LABELS or spelling.lower() == "misc"


def row_to_example(row: Row, dropped: Counter[str]) -> Example:
    """Check a row. Spans of other kinds than ours are left out, and counted in `dropped`."""
    place, text, spans = row.place, row.text, []
    if not text.strip():
        raise Fault(place, "The text is blank. Remove the example.")
    if not text.isascii() and (bad := _SURROGATE.search(text)):
        raise Fault(place, f"The text holds {bad[0]!r}, half of a surrogate pair. Remove it.")
    for start, end, spelling in row.spans:
        if label := our_label(spelling):
            spans.append(Span(start, end, label))
        elif spelling.strip() and spelling.isprintable():
            dropped[spelling[:40]] += 1
        else:
            raise Fault(place, f"{quote(spelling)} is not a label. Use PER, LOC or ORG.")
    spans.sort()
    for a, b in pairwise(spans):
        if b.start < a.end:
            raise Fault(
                place,
                f"The spans {_describe(text, a)} and {_describe(text, b)} overlap. Keep one.",
            )
    return Example(text, tuple(_trim(place, text, span) for span in spans))


def _trim(place: int | str, text: str, span: Span) -> Span:
    """A selection made with the mouse often takes in a space."""
    name = text[span.start : span.end]
    if not (trimmed := name.strip()):
        raise Fault(place, f"The {span.label} span at {span.start} is empty. Remove it.")
    start = span.start + len(name) - len(name.lstrip())
    return Span(start, start + len(trimmed), span.label)


def _describe(text: str, span: Span) -> str:
    return f"{quote(text[span.start : span.end])} ({span.label}, {span.start} to {span.end})"
