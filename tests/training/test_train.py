import pytest

from qner.entities import Example, Span
from qner.formats import read_examples, write_examples
from qner.scoring import score
from qner.tagger import UNCALIBRATED, Tagger
from qner.tags import tags_to_spans
from qner.training import adaptation
from qner.training.augmentation import Augmenter
from qner.training.calibration import calibrate
from qner.training.golden import WRITTEN_GOLDEN
from qner.training.lessons import examples_to_lessons
from qner.training.questions import written_questions


@pytest.fixture
def write(tmp_path):
    def write(examples, name="mine.jsonl"):
        (tmp_path / name).write_text("".join(write_examples(examples, "jsonl")))
        return tmp_path / name

    return write


def f_measure(tagger, examples):
    return score(examples, tagger.tag_batch(e.text for e in examples))["f_measure"]


def test_train_stores_a_live_model_and_drops_golden_questions(run, store, write, examples):
    golden = read_examples(WRITTEN_GOLDEN).examples[:3]
    result = run("train", write(examples[:150] + golden), "--name", "mine")
    artifact = store.resolve("mine")
    assert result.stdout == f"{artifact}\n"
    assert "mine.jsonl: dropped 3 golden questions" in result.stderr
    assert artifact.manifest["data"]["mine.jsonl"]["examples"] == 150
    assert f_measure(artifact.load(), examples[:150]) > 0.95


def test_a_later_version_says_how_to_release_it(run, write, examples):
    result = run("train", write(examples[:30]), "--name", "tiny", "--features", "paper")
    assert f"qner models promote {result.stdout.strip()}" in result.stderr


def test_adapting_learns_a_convention_and_keeps_the_rest(run, store, write, monkeypatch):
    monkeypatch.setattr(adaptation, "REHEARSED", 1000)

    def about(frame, room):
        start = frame.index("{}")
        return Example(frame.format(room), (Span(start, start + len(room), "LOC"),))

    frames = [
        "is {} free at 3",
        "book {} for me",
        "who has {} today?",
        "how big is {}",
        "can we use {}",
    ]
    rooms = ["teapot", "blue finch", "pod 7", "lantern"]
    mine = [about(frame, room) for frame in frames for room in rooms]
    unseen = [about("does {} have a screen?", room) for room in rooms]
    run("train", write(mine), "--base", "fast", "--name", "mine")
    base, adapted = store.resolve("fast").load(), store.resolve("mine").load()
    assert (f_measure(base, unseen), f_measure(adapted, mine)) == (0, 1)
    assert f_measure(adapted, unseen) > 0.8
    general = read_examples(WRITTEN_GOLDEN).examples
    assert f_measure(adapted, general) > f_measure(base, general) - 0.01


def test_a_combination_serves(run, store, examples):
    run("train", "--name", "both", "--technique", "combination", "--part", "tiny", "--part", "fast")
    general = read_examples(WRITTEN_GOLDEN).examples
    both, tiny = store.resolve("both").load(), store.resolve("tiny").load()
    assert f_measure(both, general) > f_measure(tiny, general) + 0.1


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--name", "../up"], "cannot name a model"),
        (["--name", "x", "--base", "tiny"], "needs questions"),
        (["--name", "x", "--base", "tiny", "--technique", "svm"], "--technique does not go with"),
        (["--name", "x", "--pattern", "ORG", "x"], "--pattern does not go with"),
        (["--name", "x", "--technique", "combination", "--part", "tiny"], "two models or more"),
    ],
)
def test_options_that_make_no_sense_are_refused(run, args, message):
    result = run("train", *args)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_data_with_no_entities_is_refused(run, write):
    result = run("train", write([Example("why is the sky blue")]), "--name", "x")
    assert (result.exit_code, "No example has an entity" in result.stderr) == (2, True)


def test_calibration_brings_the_mean_score_to_the_precision(tiny, examples):
    unseen = written_questions()[1::2]
    tagger = Tagger(tiny.weights, calibrate(tiny.weights, unseen[::2]))
    found = tagger.tag_batch(e.text for e in unseen[1::2])
    scores = [entity.score for entities in found for entity in entities]
    precision = score(unseen[1::2], found)["precision"]
    assert tagger.calibration != UNCALIBRATED
    assert sum(scores) / len(scores) == pytest.approx(precision, abs=0.03)
    assert calibrate(tiny.weights, []) == UNCALIBRATED


def test_variants_keep_a_well_formed_tag_for_every_word(examples):
    lessons = examples_to_lessons(examples)
    augmenter = Augmenter(lessons, seed=0)
    variants = [augmenter.vary(lesson, strength=4) for lesson in lessons]
    assert (
        sum(v.words != x.words for v, x in zip(variants, lessons, strict=True)) > len(lessons) / 2
    )
    for variant in variants:
        assert len(variant.words) == len(variant.targets)
        assert sum(b - a for a, b, _ in tags_to_spans(variant.tags)) == (variant.tags > 0).sum()
