"""Models that earlier releases stored must give the same answers. Never regenerate these."""

from pathlib import Path

import orjson
import pytest

import qner
from qner.artifacts import FORMAT


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_combination_of_every_technique_answers_as_it_did(format):
    folder = Path(__file__).parents[1] / "stored" / f"format-{format}"
    tagger = qner.load("every", models=folder)
    for row in map(orjson.loads, (folder / "answers.jsonl").read_bytes().splitlines()):
        found = [entity._asdict() for entity in tagger.tag(row["text"])]
        assert found == [pytest.approx(entity, abs=1e-4) for entity in row["entities"]]
