import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import qner
from qner.artifacts import SHIPPED
from qner.formats import read_examples
from qner.scoring import score
from qner.store import Store
from qner.training.golden import CASES, WRITTEN_GOLDEN

WORDS = st.sampled_from(
    ["Paris", "who is ", "marie curie", "Intel's", " ", "\u0301", "😀", "\ud83d"]
)
TEXTS = st.lists(WORDS | st.text(st.characters(), max_size=4)).map("".join)


@pytest.fixture(scope="module", params=["default", "fast"])
def tagger(request):
    return qner.load(request.param, models=SHIPPED)


@pytest.fixture(scope="module")
def golden():
    return read_examples(WRITTEN_GOLDEN).examples


def test_it_scores_what_its_card_says(tagger, golden):
    recorded = Store(SHIPPED).resolve(tagger.name).manifest["golden"]["written"]
    measured = score(golden, tagger.tag_batch(e.text for e in golden))["f_measure"]
    assert measured == pytest.approx(recorded["f_measure"], abs=0.005)
    assert measured > 0.88


def test_default_gets_every_case_right():
    cases = read_examples(CASES).examples
    found = qner.load(models=SHIPPED).tag_batch(case.text for case in cases)
    assert score(cases, found)["errors"] == []


def test_the_answer_is_the_same_alone_in_a_batch_and_across_threads(tagger, golden):
    texts = [e.text for e in golden[:200]] + ["", " ".join(e.text for e in golden[:30])]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(tagger.tag, texts))
    for one, other in zip(alone, tagger.tag_batch(texts), strict=True):
        assert [e.span for e in one] == [e.span for e in other]
        assert [e.score for e in one] == pytest.approx([e.score for e in other], abs=1e-4)


@given(TEXTS)
@example("x" * 5000)
@example("ǅ İ ß ﬃ \u200d\u0301 \x00")
def test_spans_are_sorted_disjoint_slices(tagger, text):
    entities = tagger.tag(text)
    assert all(e.text == text[e.start : e.end] != "" and 0 <= e.score <= 1 for e in entities)
    assert all(a.end <= b.start for a, b in pairwise(entities))


def test_one_text_is_not_taken_for_a_batch(tagger):
    with pytest.raises(TypeError, match="use tag"):
        tagger.tag_batch("who founded nokia")


def test_the_models_fit_their_budget():
    sizes = [path.stat().st_size for path in SHIPPED.rglob("*") if path.is_file()]
    assert sum(sizes) < 80e6
    assert max(sizes) < 45e6


def test_serving_needs_no_training_library_and_turns_telemetry_off():
    script = """
import os, sys

def watch(event, args):
    if event == "import" and args[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))

sys.addaudithook(watch)
import qner, qner.service.app
qner.load().warm()
print(sorted({"torch", "sklearn", "qner.training"} & set(sys.modules)))
"""
    env = {**os.environ, "ORT_DISABLE_TELEMETRY": "0"}
    result = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True)
    assert result.stdout.split() == ["1", "[]"], result.stderr
