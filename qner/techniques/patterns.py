"""Regular expressions that find names among words."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import regex

from qner.entities import LABELS
from qner.errors import DataError

#: How long a pattern may work on one sentence.
SECONDS = 0.05
_NOT_MID_WORD = r"(?:(?<!\w)|(?!\w))"
_NO_SPACE_BEFORE, _NO_SPACE_AFTER = frozenset(",.;:!?)]%-–/@_+"), frozenset("([#$-–/@_")
_APOSTROPHES = "'’`´"


class Pattern:
    """A model sees words, not the spaces between them, so a pattern is tried on two spellings.

    One is spaced as print is, for "Smith & Co." and "Dr. Who". The other has no space beside any
    mark, for "AT&T" and "acme.com".
    """

    def __init__(self, source: str, label: str) -> None:
        self.source, self.label = source, label
        if label not in LABELS:
            raise DataError(f"The pattern {source!r} has the label {label!r}. Use PER, LOC or ORG.")
        try:
            regex.compile(source)
            self._regex = regex.compile(f"{_NOT_MID_WORD}(?:{source}){_NOT_MID_WORD}")
        except (regex.error, RecursionError, OverflowError, ValueError) as error:
            raise DataError(
                f"The pattern {source!r} is not a regular expression: {error}. Correct it."
            ) from None

    def match(self, words: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The first word and the word past the last of each match. It may raise `TimeoutError`."""
        gaps = list(zip(["(", *words], words, strict=False))
        printed = tuple(" " * _is_spaced_in_print(a, b) + b for a, b in gaps)
        tight = tuple(" " * (a[0].isalnum() and b[0].isalnum()) + b for a, b in gaps)
        for pieces in dict.fromkeys([printed, tight]):
            matches = self._regex.finditer("".join(pieces), timeout=SECONDS, concurrent=False)
            if spans := [match.span() for match in matches]:
                stops = {end: i for i, end in enumerate(accumulate(map(len, pieces)), 1)}
                firsts = {end - len(words[i - 1]): i - 1 for end, i in stops.items()}
                for start, end in spans:
                    if start < end and start in firsts and end in stops:
                        yield firsts[start], stops[end]


def _is_spaced_in_print(before: str, word: str) -> bool:
    return not (before in _NO_SPACE_AFTER or word in _NO_SPACE_BEFORE or word[0] in _APOSTROPHES)
