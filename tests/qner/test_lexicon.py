from itertools import product
from string import ascii_lowercase

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from qner.features import describe
from qner.lexicon import EDGE_HASH, FACETS, PLACE_FACTORS, ROLES, Lexicon, hash_word
from qner.table import Table
from qner.tokens import Casing, text_to_sentence
from qner.training.facets import facet_bit
from qner.training.lexicon import Name, add_names
from qner.words import WordCache

HASHES = st.integers(0, 2**44 - 1).map(lambda key: key << 20)


@given(st.lists(HASHES, unique=True), HASHES)
def test_a_table_finds_what_it_holds_and_nothing_else(held, other):
    table, asked = Table.build(np.array(held, "u8")), np.array([*held, other], "u8")
    expected = [*range(1, len(held) + 1), held.index(other) + 1 if other in held else 0]
    assert table.find(asked).tolist() == expected
    assert table.find(np.tile(asked, (100, 1))).tolist() == [expected] * 100
    assert table.might_hold(asked[:-1]).all()


def test_matches_tell_the_longest_name_from_those_inside_it():
    names = [Name("New York Times", "org"), Name("York", "place")]
    hashes = np.array([hash_word(word) for word in ["the", "new", "york", "times"]], "u8")
    matches = add_names(Lexicon.empty(), names).matches(hashes).reshape(4, ROLES, FACETS)
    org, place = (facet_bit(kind, "", 0).bit_length() - 1 for kind in ("org", "place"))
    first, inner, last, whole_inside = 1, 2, 3, 4
    assert np.argwhere(matches).tolist() == [
        [1, first, org],
        [2, inner, org],
        [2, whole_inside, place],
        [3, last, org],
    ]


def test_the_word_cache_stays_bounded_and_right():
    cache = WordCache(Lexicon.empty(), lambda described: described.hashes, capacity=50)
    for i in range(200):
        _, vectors = cache.look_up([text_to_sentence(f"who is w{i}")])
        assert vectors[0].tolist() == [0, *map(hash_word, ["who", "is", f"w{i}"]), 0]
    assert sum(map(len, cache._slots)) < 50


def test_no_two_features_share_a_hash():
    short = ["".join(letters) for n in (1, 2, 3) for letters in product(ascii_lowercase, repeat=n)]
    features = describe(list(product(short, Casing)), Lexicon.empty()).features
    assert len(np.unique(features)) == sum(len(np.unique(column)) for column in features.T)


def test_a_chance_match_never_crosses_an_edge_or_the_end():
    hashes = np.array([EDGE_HASH, 1 << 30, 2 << 30, EDGE_HASH, EDGE_HASH, 3 << 30], "u8")
    windows = np.lib.stride_tricks.sliding_window_view(np.append(hashes, [hashes[0]] * 7), 8)
    every_phrase = np.unique((windows * PLACE_FACTORS).cumsum(axis=1))
    names = Table.build(every_phrase, np.ones(len(every_phrase), int)).entries
    lexicon = Lexicon({**Lexicon.empty().arrays, "names": names, "facets": np.array([0, 1], "u4")})
    starts, extras, _ = lexicon.find_names(hashes)
    assert (starts.tolist(), extras.tolist()) == ([1, 1, 2, 5], [1, 0, 0, 0])
