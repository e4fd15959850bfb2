"""The units in which callers count characters."""

from collections.abc import Sequence
from itertools import accumulate

UNITS = ("codepoint", "utf16", "utf8")
# The code points from which a character takes one more unit.
_STEPS = {"utf16": ("\U00010000",), "utf8": ("\x80", "\u0800", "\U00010000")}


def positions(text: str, unit: str) -> Sequence[int]:
    """Where each code point of `text` begins, and where the last one ends, counted in `unit`."""
    if unit == "codepoint" or text.isascii():
        return range(len(text) + 1)
    sizes = {c: 1 + sum(c >= step for step in _STEPS[unit]) for c in set(text)}
    return list(accumulate(map(sizes.__getitem__, text), initial=0))
