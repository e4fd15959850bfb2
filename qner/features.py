"""The features of a word on its own, as hashes. Training and serving share them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest as digest

from qner.lexicon import TRAIT_SHIFTS, TRAITS, Lexicon
from qner.tokens import Casing, fold

_SPELLING = ("word", "prefix2", "prefix3", "prefix5", "suffix2", "suffix3", "suffix4", "shape")
# A feature's name: the trait that it reads, how many of its bits, and whether it is crossed
# with how the word is capitalised. The low bits of a Brown cluster name a broader cluster.
_KNOWLEDGE = {
    **{name: (name, bits, False) for name, bits in TRAITS.items()},
    "lower_class": ("lower_cluster", 6, False),
    "capital_class": ("capital_cluster", 6, False),
    "capitalised_as_typed": ("capitalised", 4, True),
    "frequency_as_typed": ("frequency", 4, True),
}
FEATURES = (*_SPELLING, *_KNOWLEDGE)

_SHIFTS = np.array([TRAIT_SHIFTS[trait] for trait, _, _ in _KNOWLEDGE.values()], "u8")
_MASKS = np.array([2**bits - 1 for _, bits, _ in _KNOWLEDGE.values()], "u8")
_CROSSED = np.array([crossed << 16 for _, _, crossed in _KNOWLEDGE.values()], "u8")
_SALTS = np.array([digest(name.encode()) for name in _KNOWLEDGE], "u8")
# Seeds must lie far apart: for short inputs, a step in the seed undoes a step in the last letter.
_SEEDS = [digest(bytes([i])) for i in range(6 + len(Casing))]
_SPREAD = np.uint64(0xD6E8FEB86659FD93)

_ASCII_SHAPES = bytes.maketrans(
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789",
    b"X" * 26 + b"x" * 26 + b"d" * 10,
)
_LONG_RUN = re.compile(rb"x(?<=xxxx)x*|X(?<=XXXX)X*|d(?<=dddd)d*")


class Described(NamedTuple):
    """Some words, each with its hash, its row in the lexicon and a hash for each of `FEATURES`."""

    hashes: np.ndarray
    rows: np.ndarray
    features: np.ndarray


def shape(word: str) -> bytes:
    """The word's pattern of capitals, small letters and digits, with runs cut to three."""
    if not word.isascii():
        word = "".join(
            "X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else fold(c)
            for c in word
        )
    return _LONG_RUN.sub(b"", word.encode().translate(_ASCII_SHAPES))


def describe(words: Sequence[tuple[str, Casing]], lexicon: Lexicon) -> Described:
    spelt = np.array([_spell(word, casing) for word, casing in words], "u8")
    hashes, stems, capitals = spelt[:, 0], spelt[:, -2], spelt[:, -1:]
    # An unknown word that ends in "s" borrows what is known of its stem, as "obamas" should.
    rows = lexicon.words.find(hashes)
    rows = np.where(rows, rows, lexicon.words.find(stems))
    traits = lexicon.traits.take(rows)[:, None] >> _SHIFTS & _MASKS
    known = (traits + capitals * _CROSSED + _SALTS) * _SPREAD
    return Described(hashes, rows, np.concatenate([spelt[:, :-2], known], axis=1))


def _spell(word: str, casing: Casing) -> tuple[int, ...]:
    """Hash the `_SPELLING` features and the stem, and class the word's capitals."""
    if casing is Casing.NONE:
        word = word.upper().lower()
    key = fold(word).encode()
    return (
        digest(key),
        digest(key[:2], _SEEDS[0]),
        digest(key[:3], _SEEDS[1]),
        digest(key[:5], _SEEDS[2]),
        digest(key[-2:], _SEEDS[3]),
        digest(key[-3:], _SEEDS[4]),
        digest(key[-4:], _SEEDS[5]),
        digest(shape(word), _SEEDS[6 + casing]),
        digest(key.removesuffix(b"s")),
        casing * 3 + word[0].isupper() + word.isupper(),
    )
