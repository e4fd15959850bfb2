"""Know a question without keeping its text."""

import hashlib

from qner.tokens import folded_words

HELD_BACK_PERCENT = 4


def fingerprint(text: str) -> str:
    """A hash that ignores case, accents, spacing and punctuation."""
    letters = "".join(c for word in folded_words(text) for c in word if c.isalnum())
    return hashlib.sha256(letters.encode()).hexdigest()[:16]


def is_held_back(text: str) -> bool:
    """Whether the shipped models keep this question out of training, for tuning and calibration."""
    return int(fingerprint(text), 16) % 100 < HELD_BACK_PERCENT
