"""Rewrite a golden set in ways that keep its labels right."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate
from random import Random

import numpy as np

from qner.entities import Example, Span
from qner.lexicon import Lexicon, hash_phrase, hash_word

_WORD = re.compile(r"[^\W\d_]{2,}")
# These stay, so that "University of Texas" and "Henry VIII" keep the shape of a name.
_KEPT = re.compile(
    r"[IVX]+|(?i:the|of|and|for|de|da|van|von|jr|sr|academy|agency|airlines|army|association"
    r"|bank|band|church|club|college|committee|company|corporation|council|court|department|group"
    r"|inc|institute|league|party|records|school|society|studios|union|university)"
)
# Training coins its names from halves of real ones. These come from syllables, to differ.
_ONSETS = "b br c ch d dr f g gr h j k l m n p pr r s sh st t tr v w z"
_VOWELS = "a a e e i o o u"
_LINKS = "b d l ld ll lv m mb n nd nt r rb rd rl rn rv s sk t v"
_ENDINGS = {
    "forename": "a an el en ia ic in o on ra us",
    "surname": "ard ani berg ell er ett ez ini ley man off ov ski son ton",
    "firm": "a co era ex ia io is ix on ora tech tra um ent",
}


def title(text: str) -> str:
    """Unlike `str.title`, this leaves the s of a possessive small."""
    return re.sub(r"(?<![\w'’])\w|(?<=\s['‘])\w", lambda first: first[0].upper(), text.lower())


def recase(example: Example, change: Callable[[str], str]) -> Example:
    """A change of case may change a letter's length, as from ß to SS, so spans are moved."""
    text, spans = example
    moved = [0, *accumulate(len(change(character)) for character in text)]
    return Example(change(text), tuple(Span(moved[a], moved[b], label) for a, b, label in spans))


def invent_names(example: Example, lexicons: Sequence[Lexicon]) -> Example:
    """Swap every PER and ORG for a made-up name, whose words are in none of `lexicons`."""
    random = Random(example.text)
    text, spans, done = "", [], 0
    for start, end, label in example.spans:
        text += example.text[done:start]
        name = example.text[start:end]
        name = name if label == "LOC" else _rename(name, label, random, lexicons)
        spans.append(Span(len(text), len(text) + len(name), label))
        text, done = text + name, end
    return Example(text + example.text[done:], tuple(spans))


def _rename(name: str, label: str, random: Random, lexicons: Sequence[Lexicon]) -> str:
    def coin(kind: str) -> str:
        while _is_known(word := _coin(kind, random), lexicons):
            pass
        return word

    def replace(word: re.Match[str]) -> str:
        if _KEPT.fullmatch(word[0]):
            return word[0]
        if label == "ORG" and word[0].isupper():
            return coin("acronym").upper()
        forename = _WORD.search(name, word.end())
        coined = coin("firm" if label == "ORG" else "forename" if forename else "surname")
        return coined if word[0].islower() else coined.capitalize()

    renamed = _WORD.sub(replace, name)
    if renamed != name:
        return renamed
    return coin("firm" if label == "ORG" else "surname").capitalize()


def _coin(kind: str, random: Random) -> str:
    if kind == "acronym":
        return "".join(random.choices("abcdefghilmnprstuw", k=4))
    parts = _ONSETS, _VOWELS, _LINKS, _ENDINGS[kind]
    onset, vowel, link, ending = (random.choice(part.split()) for part in parts)
    joint = "" if ending[0] in _VOWELS else random.choice(_VOWELS.split())
    return onset + vowel + link + joint + ending


def _is_known(word: str, lexicons: Sequence[Lexicon]) -> bool:
    as_word, as_name = (np.array([h], "u8") for h in (hash_word(word), hash_phrase([word])))
    return any(known.words.find(as_word)[0] or known.names.find(as_name)[0] for known in lexicons)
