"""Word frequencies, clusters and vectors, from spaCy's data packages."""

import gzip
from collections import defaultdict
from importlib.resources import files
from pathlib import Path

import numpy as np
import orjson
from sklearn.cluster import MiniBatchKMeans
from sklearn.decomposition import PCA

from qner.lexicon import TRAITS, Lexicon, hash_word
from qner.table import Table
from qner.tokens import fold, folded_words
from qner.training.lexicon import pack_traits

WORDS = 400_000
WORDS_WITH_VECTORS = 130_000
DIMENSIONS = 96
_UNSEEN = np.exp(-20.5)


def compile_words(vector_model: Path, *, seed: int) -> Lexicon:
    """A lexicon of words alone. `vector_model` is the folder of a spaCy model with vectors."""
    lower: dict[str, float] = defaultdict(float)
    capital: dict[str, float] = defaultdict(float)
    for form, log_probability in _spacy_table("prob").items():
        if folded_words(form) == [fold(form)]:
            (lower if form == form.lower() else capital)[fold(form)] += np.exp(log_probability)
    vectors = _read_vectors(vector_model)
    # Questions ask about names, so a capitalised use counts for more than a lowercase one.
    words = sorted({*lower, *capital, *vectors}, key=lambda w: (-lower[w] - 4 * capital[w], w))
    first = [word for word in words if word in vectors][:WORDS_WITH_VECTORS]
    chosen = set(first)
    words = [*first, *(word for word in words if word not in chosen)][:WORDS]

    reduced = PCA(DIMENSIONS, random_state=seed).fit_transform([vectors[word] for word in first])
    reduced /= np.linalg.norm(reduced, axis=1, keepdims=True)
    topics = MiniBatchKMeans(2 ** TRAITS["topic"] - 1, batch_size=8192, random_state=seed)
    small, big = (np.array([table[word] for word in words]) + _UNSEEN for table in (lower, capital))
    clusters = _spacy_table("cluster")
    traits = pack_traits(
        capitalised=np.maximum(np.log(big / small) * 1.3 + 8.5, 1),
        frequency=np.log(big + small) + 21,
        lower_cluster=np.array([clusters.get(word, 0) % 2**12 for word in words]),
        capital_cluster=np.array([clusters.get(word.title(), 0) % 2**12 for word in words]),
        topic=np.pad(topics.fit_predict(reduced) + 1, (0, len(words) - len(first))),
    )
    quantised = np.clip(np.round(reduced * 32 * DIMENSIONS**0.5), -127, 127).astype("i1")
    return Lexicon(
        {
            **Lexicon.empty().arrays,
            "words": Table.build(np.fromiter(map(hash_word, words), "u8")).entries,
            "traits": np.pad(traits, (1, 0)),
            "vectors": np.pad(quantised, ((1, 0), (0, 0))),
        }
    )


def _spacy_table(name: str) -> dict[str, float]:
    packed = files("spacy_lookups_data") / "data" / f"en_lexeme_{name}.json.gz"
    return orjson.loads(gzip.decompress(packed.read_bytes()))


def _read_vectors(model: Path) -> dict[str, np.ndarray]:
    """For each folded word, the mean direction of its spellings' vectors."""
    from spacy.vocab import Vocab

    vocab = Vocab().from_disk(model / "vocab")
    rows: dict[str, set[int]] = defaultdict(set)
    for key, row in vocab.vectors.key2row.items():
        form = vocab.strings[key]
        if folded_words(form) == [fold(form)]:
            rows[fold(form)].add(row)
    data = np.asarray(vocab.vectors.data)
    data /= np.linalg.norm(data, axis=1, keepdims=True) + 1e-9
    return {word: data[sorted(found)].mean(axis=0) for word, found in rows.items()}
