"""BILOU tags: how spans are spelt as one tag a word."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

import numpy as np

from qner.entities import LABELS, Example
from qner.tokens import word_offsets

TAGS = ("O", *(f"{place}-{label}" for label in LABELS for place in "BILU"))
OUTSIDE = 0
# One more state stands before and after every sentence.
EDGE = len(TAGS)

_SPAN = re.compile(
    b"|".join(rb"\x%02x\x%02x*\x%02x|\x%02x" % (b, b + 1, b + 2, b + 3) for b in range(1, EDGE, 4))
)


def span_to_tags(label: str, length: int) -> list[int]:
    begin = TAGS.index(f"B-{label}")
    return [begin + 3] if length == 1 else [begin, *[begin + 1] * (length - 2), begin + 2]


def tags_to_spans(tags: np.ndarray) -> Iterator[tuple[int, int, str]]:
    """The first word, the word past the last, and the label of each well-formed span."""
    spelt = tags.astype(np.uint8).tobytes()
    for match in _SPAN.finditer(spelt):
        first, stop = match.span()
        yield first, stop, LABELS[(spelt[first] - 1) // 4]


def example_to_tags(example: Example) -> np.ndarray:
    """A tag for each word. A span that splits a word grows to cover it."""
    offsets = word_offsets(example.text)
    starts, ends = offsets[::2], offsets[1::2]
    tags, taken = np.zeros(len(starts), np.uint8), 0
    for span in example.spans:
        first, stop = max(taken, bisect_right(ends, span.start)), bisect_left(starts, span.end)
        if first < stop:
            tags[first:stop], taken = span_to_tags(span.label, stop - first), stop
    return tags


def legal_transitions() -> np.ndarray:
    """Log weights between states, the edge included: 0 if one may follow the other, else -inf."""
    states = (*TAGS, "O")
    legal = [
        [b[0] in "IL" and a[1:] == b[1:] if a[0] in "BI" else b[0] in "OBU" for b in states]
        for a in states
    ]
    return np.where(legal, 0.0, -np.inf)
