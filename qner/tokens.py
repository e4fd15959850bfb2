"""Split text into words without rewriting it, so that offsets stay the caller's."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import regex

_TOKEN = regex.compile(
    r"""
        (?: \p{L}\. ){2,}                       # U.S.
      | [\p{L}\p{N}] [\p{L}\p{N}\p{M}]*+        # A word. It runs on through an apostrophe,
        (?: (?: ['’] (?![sS]\b) | [\xad\u200c\u200d\u2060] )  # a soft hyphen or a joiner.
            \p{L} [\p{L}\p{N}\p{M}]*+ )*+
      | ['’`´] [sS] \b                          # 's
      | [^\s\p{Cc}\p{Cf}\p{M}] \p{M}*+          # Any other visible character.
    """,
    regex.VERBOSE,
)
_UNSEEN = regex.compile(r"[\p{M}\p{Cf}\p{Cs}]")
_PLAIN = str.maketrans("‘’´“”„«»‐–—øłđı", '\'\'\'"""""---oldi')
_LOWERCASE_WORD = re.compile(r"\s[a-z]")


class Casing(IntEnum):
    """How much the capitals of a text can be trusted to mark names."""

    NONE = 0  # lowercase, UPPER CASE or Title Case
    FIRST = 1  # Only the first letter is a capital
    MIXED = 2


class Sentence(NamedTuple):
    """All that a model sees of a text."""

    words: list[str]
    casing: Casing


def text_to_sentence(text: str) -> Sentence:
    return Sentence(_TOKEN.findall(text), casing(text))


def word_offsets(text: str, words: Sequence[str] = ()) -> list[int]:
    """The start and the end of every word, in turn: word `i` is `text[o[2*i] : o[2*i+1]]`.

    A caller that has the text's `words` already can give them, to save time.
    """
    offsets, end = [], 0
    for word in words or _TOKEN.findall(text):
        start = text.index(word, end)
        end = start + len(word)
        offsets += [start, end]
    return offsets


def casing(text: str) -> Casing:
    text = text.strip()
    if text.islower() or text.isupper():
        return Casing.NONE
    if text[1:].islower():
        return Casing.FIRST
    if _LOWERCASE_WORD.search(text) or text.count(" ") < 2:
        return Casing.MIXED
    return Casing.NONE


def fold(word: str) -> str:
    """The form by which words are compared: no case, accents or typographic punctuation."""
    if word.isascii():
        return word.lower()
    plain = unicodedata.normalize("NFKD", word.translate(_PLAIN)).casefold()
    return _UNSEEN.sub("", plain).translate(_PLAIN)


def folded_words(text: str) -> list[str]:
    return [fold(word) for word in _TOKEN.findall(text)]
