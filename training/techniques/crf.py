"""Train a CRF with crfsuite, and copy its weights into plain arrays."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn_crfsuite import CRF
from sklearn_crfsuite.trainer import LinePerIterationTrainer

from qner.entities import Example
from qner.features import FEATURES
from qner.tags import EDGE, TAGS
from qner.techniques import Weights
from qner.techniques.crf import UNIT
from qner.tokens import Sentence
from qner.training.progress import progress_bar
from qner.training.techniques import Settings
from qner.training.techniques.evidence import EvidenceReader, blank_crf, keep_rows
from qner.training.techniques.preparation import prepare

PARAMS = {"c1": 0.05, "c2": 0.3, "max_iterations": 45}
_COLUMNS = (*FEATURES, "pair")
_NEXT_DOOR = ("word", "shape", "pair", "capitalised_as_typed", "lower_class", "topic", "forename")
# For each feature set, the features that a word sees of the word at each distance from it.
_SEEN: dict[str, dict[int, Sequence[str]]] = {
    "full": {-2: ["word", "pair"], -1: _NEXT_DOOR, 0: _COLUMNS, 1: _NEXT_DOOR, 2: ["word"]},
    "paper": {distance: ["word", "shape"] for distance in range(-3, 4)},
}


def train(examples: Sequence[Example], settings: Settings) -> Weights:
    lessons, lexicon = prepare(examples, settings)
    seen, sentences = _SEEN[settings.features], [lesson.sentence for lesson in lessons]
    crf = blank_crf(sentences, lexicon, reach=max(seen), words=600_000, pairs=300_000)
    steps = int(PARAMS["max_iterations"])
    with (
        tempfile.TemporaryDirectory() as folder,
        progress_bar("Training the CRF", steps, shown=settings.progress) as advance,
    ):
        model = CRF(
            **PARAMS,
            all_possible_transitions=True,
            model_filename=str(Path(folder, "crf")),
            trainer_cls=_reporting_trainer(advance),
        )
        tags = ([TAGS[tag] for tag in lesson.tags] for lesson in lessons)
        model.fit(sentences_to_attributes(sentences, crf, settings.features), tags)
        return copy_weights(model, replace(crf, params={"features": settings.features, **PARAMS}))


def sentences_to_attributes(
    sentences: Sequence[Sentence], crf: Weights, features: str
) -> Iterator[list[list[str]]]:
    """Each word's attributes, named by where their weights belong.

    The names hold none of the user's text, which could crash crfsuite or garble its dump.
    """
    seen, reader = _SEEN[features], EvidenceReader(crf)
    reach = max(seen)
    distances, columns = np.array([(d, _COLUMNS.index(f)) for d in seen for f in seen[d]]).T
    for sentence in sentences:
        rows, _, matches = (array[0] for array in reader.read([sentence]))
        words = np.arange(1, len(rows) - 1)
        found = rows[(words[:, None] + distances).clip(0, len(rows) - 1), columns]
        # A word at column 0 is the edge, which has a pair only for the words that reach it exactly.
        found[words[:, None] + distances < 0] = 0
        cells = np.where(found, found * (2 * reach + 1) + reach - distances, 0)
        attributes = [[str(cell) for cell in word if cell] for word in cells.tolist()]
        for column, bit in np.argwhere(matches).tolist():
            attributes[column - 1].append(f"m{bit}")
        attributes[0].append("first")
        attributes[-1].append("last")
        yield attributes


def copy_weights(model: CRF, blank: Weights) -> Weights:
    arrays = {name: array.copy() for name, array in blank.arrays.items()}
    cells, transitions = arrays["windows"].reshape(-1, len(TAGS)), arrays["transitions"]
    for (before, after), weight in model.transition_features_.items():
        transitions[TAGS.index(before), TAGS.index(after)] = weight
    for (attribute, name), weight in model.state_features_.items():
        tag = TAGS.index(name)
        if attribute == "first":
            transitions[EDGE, tag] = weight
        elif attribute == "last":
            transitions[tag, EDGE] = weight
        elif attribute[0] == "m":
            arrays["matches"][int(attribute[1:]), tag] = weight
        else:
            cells[int(attribute), tag] = round(weight / UNIT)
    # crfsuite knows nothing of a tag that it never saw, which must not win by its zero weights.
    transitions[:, [tag for tag, name in enumerate(TAGS) if name not in model.classes_]] = -20
    return keep_rows(
        replace(blank, arrays=arrays), np.count_nonzero(arrays["windows"], axis=(1, 2)) > 0
    )


def _reporting_trainer(advance: Callable[[], None]) -> type:
    class Trainer(LinePerIterationTrainer):
        def message(self, message: str) -> Any:
            if message.startswith("***** Iteration"):
                advance()

    return Trainer
