"""Compile name lists and word statistics into a lexicon."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from qner.lexicon import LONGEST_NAME, TRAIT_SHIFTS, TRAITS, Lexicon, hash_phrase, hash_word
from qner.table import MAX_ROWS, Table
from qner.tokens import folded_words
from qner.training.facets import facet_bit

_KINDS = ("person", "place", "org", "work")
_COUNTED = (*_KINDS, "names", "forename", "surname")
_PAGE = re.compile(r"(Category|Template|Wikipedia|Portal|File):|Lists? of ")
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")


class Name(NamedTuple):
    """A row of a name list. Fame runs from 1 to 10 within a source, and 0 is unknown."""

    text: str
    kind: str
    source: str = ""
    fame: int = 0


def add_names(base: Lexicon, names: Iterable[Name]) -> Lexicon:
    """A lexicon that knows `names` as well as all that `base` knows."""
    facets: dict[int, int] = defaultdict(int)
    counts: dict[str, list[int]] = defaultdict(lambda: [0] * len(_COUNTED))
    for name in names:
        for variant, words in enumerate(_spellings(name)):
            phrase = hash_phrase(words)
            if not variant and phrase not in facets:
                _count(words, name.kind, counts)
            facets[phrase] |= facet_bit(name.kind, name.source, name.fame)
    return Lexicon({**base.arrays, **_merge_names(base, facets), **_merge_words(base, counts)})


def pack_traits(**traits: np.ndarray) -> np.ndarray:
    """Round each trait into its bit field."""
    fields = [
        np.clip(values, 0, 2 ** TRAITS[name] - 1).astype("u8") << np.uint64(TRAIT_SHIFTS[name])
        for name, values in traits.items()
    ]
    return np.bitwise_or.reduce(fields)


def _spellings(name: Name) -> Iterator[list[str]]:
    """The name's words as listed, and as typed in haste without punctuation."""
    if _PAGE.match(name.text):
        return
    text = _QUALIFIER.sub("", name.text)
    if name.kind == "place":
        text = text.partition(",")[0]
    listed = folded_words(text)
    hasty = [word for word in folded_words(re.sub("['’.]", "", text)) if word.isalnum()]
    for words in [listed] if hasty == listed else [listed, hasty]:
        if 0 < len(words) <= LONGEST_NAME:
            yield words


def _count(words: list[str], kind: str, counts: dict[str, list[int]]) -> None:
    for word in words:
        counts[word][_COUNTED.index("names")] += 1
        if kind in _KINDS:
            counts[word][_COUNTED.index(kind)] += 1
    if kind == "person" and len(words) > 1:
        counts[words[0]][_COUNTED.index("forename")] += 1
        counts[words[-1]][_COUNTED.index("surname")] += 1


def _merge_names(base: Lexicon, facets: dict[int, int]) -> dict[str, np.ndarray]:
    known, rows = base.names.items()
    hashes = np.concatenate([known, Table.keys(np.fromiter(facets, "u8"))])
    hashes, which = np.unique(hashes, return_inverse=True)
    merged = np.zeros(len(hashes), "u4")
    np.bitwise_or.at(
        merged, which, np.append(base.facets[rows], np.fromiter(facets.values(), "u4"))
    )
    distinct, rows = np.unique(np.append(np.uint32(0), merged), return_inverse=True)
    return {"names": Table.build(hashes, rows[1:]).entries, "facets": distinct}


def _merge_words(base: Lexicon, counts: dict[str, list[int]]) -> dict[str, np.ndarray]:
    """Give name traits to the words that have none. A word in one name alone is not worth a row."""
    hashes = np.fromiter(map(hash_word, counts), "u8")
    tally = dict(zip(_COUNTED, np.reshape([*counts.values()], (-1, len(_COUNTED))).T, strict=True))
    traits = pack_traits(
        **{kind: np.ceil(7 * tally[kind] / tally["names"]) for kind in _KINDS},
        **{n: np.ceil(np.log(tally[n] + 1) / np.log(3)) for n in _COUNTED if n not in _KINDS},
    )
    rows = base.words.find(hashes)
    merged = base.traits.copy()
    blank = (rows > 0) & (merged[rows] >> np.uint64(TRAIT_SHIFTS[_KINDS[0]]) == 0)
    merged[rows[blank]] |= traits[blank]
    fresh = np.flatnonzero((rows == 0) & (tally["names"] > 1))[: MAX_ROWS - len(merged)]
    known, known_rows = base.words.items()
    table = Table.build(
        np.append(known, hashes[fresh]), np.append(known_rows, len(merged) + np.arange(len(fresh)))
    )
    return {"words": table.entries, "traits": np.append(merged, traits[fresh])}
