import shutil
import sqlite3
from contextlib import closing

import pytest

from qner.entities import Example, Span
from qner.formats import read_examples
from qner.scoring import score
from qner.training.annotation.cycle import advance
from qner.training.annotation.project import DATABASE, Project, Round
from qner.training.annotation.recipe import Recipe
from qner.training.annotation.simulation import needs, simulate

SCRATCH = ("--technique", "crf", "--features", "paper")


@pytest.fixture
def start(run, tmp_path, write, golden):
    def start(texts, *options):
        questions = tmp_path / "questions.txt"
        questions.write_text("\n".join(texts), "utf-8")
        arguments = (tmp_path / "project", questions, "--golden", write("golden.jsonl", golden))
        return run("annotate", "start", *arguments, *options)

    return start


def texts(questions):
    return [question.text for question in questions]


def test_the_cycle_learns_and_its_result_can_be_kept(
    run, start, write, store, tmp_path, known, golden
):
    folder, half = tmp_path / "project", len(known) // 2 + 1
    assert start(texts(known), *SCRATCH, "--order", "file", "--slice", half).exit_code == 0
    project = Project(folder)
    for answers in known[:half], known[half:]:
        assert texts(project.questions("open")) == texts(answers)
        run("annotate", "import", folder, write("answers.jsonl", answers))
        shown = run("annotate", "next", folder).output
    first, second = project.rounds()
    assert (first.questions, second.questions) == (half, len(known))
    assert 0 < first.f_measure < second.f_measure
    assert first.corrected == sum(bool(example.spans) for example in known[:half])
    assert any(question.suggested for question in project.questions("done")[half:])
    assert f"{100 * second.f_measure:.1f}" in shown
    assert (folder / "curve.png").read_bytes().startswith(b"\x89PNG")

    run("annotate", "labels", folder, tmp_path / "labels.jsonl")
    assert read_examples(tmp_path / "labels.jsonl").examples == known
    run("annotate", "save", folder, "--name", "mine")
    found = store.resolve("mine").load().tag_batch(texts(golden))
    assert score(golden, found)["f_measure"] == second.f_measure


def test_the_base_model_tags_the_least_confident_first(start, tmp_path, tiny, known):
    lowercase = [text.lower() for text in texts(known)]
    start(lowercase, "--base", "tiny", "--slice", 7)
    project = Project(tmp_path / "project")
    confidence = dict(zip(lowercase, tiny.confidence(lowercase), strict=True))
    asked = project.questions("open")
    assert texts(asked) == sorted(lowercase, key=confidence.get)[:7]
    assert [q.spans for q in asked] == [tuple(e.span for e in tiny.tag(q.text)) for q in asked]
    assert [point.questions for point in project.rounds()] == [0]


def test_adapting_learns_a_name_and_needs_only_the_project(run, start, store, tmp_path):
    verbs = ["open", "restart", "install", "update", "share", "export", "reset", "pay for", "quit"]
    start([f"how do i {v} zorbex today" for v in verbs], "--base", "tiny", "--slice", 8)
    shutil.rmtree(store.root)
    project = Project((tmp_path / "project").rename(tmp_path / "moved? 100%"))
    asked = project.questions("open")
    assert not any(span.label == "ORG" for question in asked for span in question.spans)
    project.correct({q.id: [Span(len(q.text) - 12, len(q.text) - 6, "ORG")] for q in asked})
    advance(project)
    [last] = project.questions("open")
    assert [(last.text[a:b], label) for a, b, label in last.spans] == [("zorbex", "ORG")]


def test_golden_questions_and_repeats_are_kept_out(start, write, tmp_path, known, golden):
    questions = [golden[0].text.upper(), *texts(known[:3]), known[0].text.lower()]
    data = write("data.jsonl", [*known[3:30], *golden[:2]])
    said = start(questions, *SCRATCH, "--data", data).stderr
    assert "Golden questions kept out of the queue: 1." in said
    assert "Golden questions kept out of the starting data: 2." in said
    assert "Repeated questions kept out of the queue: 1." in said
    project = Project(tmp_path / "project")
    assert sorted(texts(project.questions("open", "queued"))) == sorted(texts(known[:3]))
    assert project.examples("starting") == known[3:30]
    assert [point.questions for point in project.rounds()] == [0]


def test_retraining_keeps_unfinished_work_and_leaves_out_the_skipped(make_project, known):
    project = make_project(known[:30], texts(known[30:70]))
    project.correct({id: known[id - 1].spans for id in range(1, 28)})
    project.correct({28: ()}, "skipped")
    project.correct({29: [Span(0, 1, "ORG")]}, "open")
    for _ in range(2):
        advance(project)
        assert [q.id for q in project.questions("open")] == list(range(29, 59))
        assert project.question(29).spans == (Span(0, 1, "ORG"),)
        assert [point.questions for point in project.rounds()] == [27]


def test_a_slice_without_names_does_not_stop_the_cycle(run, make_project):
    project = make_project(["why is it so", "how come"], ["and then what"])
    project.correct({1: ()})
    assert run("annotate", "next", project.folder, "--skip-rest").exit_code == 0
    assert project.counts() == {"done": 1, "skipped": 1, "open": 1}
    assert project.labels() == [Example("why is it so")]


@pytest.mark.parametrize(
    ("questions", "options", "message"),
    [
        ([], SCRATCH, "no questions to label"),
        (["why"], ("--base", "nothing"), "no model 'nothing'"),
        (["why"], ("--base", "tiny", *SCRATCH), "Give one"),
        (["why"], ("--features", "paper"), "Give --technique too"),
    ],
)
def test_a_refused_start_leaves_nothing(start, tmp_path, questions, options, message):
    result = start(questions, *options)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not list(tmp_path.glob("*project*"))


def test_a_project_is_never_started_over(start, make_project):
    project = make_project(["why is it so"])
    assert "already exists" in start(["how come"], *SCRATCH).stderr
    assert texts(project.questions("open")) == ["why is it so"]


def test_a_folder_that_cannot_be_used_says_why(run, make_project, tmp_path):
    assert "is not a project" in run("annotate", "status", tmp_path).stderr
    folder = make_project(["why is it so"]).folder
    with closing(sqlite3.connect(folder / DATABASE)) as db:
        db.execute("PRAGMA user_version = 2")
    assert "is in format 2" in run("annotate", "status", folder).stderr
    (folder / DATABASE).write_text("not a database at all" * 20)
    assert "cannot be used" in run("annotate", "status", folder).stderr


def test_simulation_stops_when_the_questions_run_out(known, golden):
    rounds = simulate(Recipe(features="paper", slice=30), known[:50], golden, slices=9)
    assert [point.questions for point in rounds] == [30, 50]


def test_needs_are_those_of_the_first_round_to_reach_each_f():
    a, b, c, d = (Round(n, 0, 0, 0, f, 0, 1) for n, f in enumerate([0.505, 0.805, 0.705, 0.605]))
    assert needs([[a, b, c], [a, d]]) == {50: (a, a), 60: (b, d), 80: (b, None)}


def test_simulate_compares_both_orders(run, write, tmp_path, known, golden):
    files = write("known.jsonl", known), "--golden", write("golden.jsonl", golden)
    options = *SCRATCH, "--slice", 60, "--slices", 2, "--plot", tmp_path / "both.png"
    shown = run("annotate", "simulate", *files, *options).stdout
    assert "least-confident" in shown
    assert "120 (" in shown
    assert (tmp_path / "both.png").read_bytes().startswith(b"\x89PNG")
