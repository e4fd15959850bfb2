import csv
from dataclasses import replace

import pytest

from qner.entities import Example
from qner.formats import parse_examples, write_examples
from qner.scoring import score
from qner.tagger import Tagger
from qner.training.study import running
from qner.training.study.design import Corpora, Trial, plan, question_steps, reading_to_articles
from qner.training.study.running import run_study
from qner.training.techniques import Settings, trainer

PAPER = Settings("paper")
TRIALS = [Trial("hmm", 2, 0), Trial("hmm", 1, 20), Trial("hmm", 0, 40)]


@pytest.fixture
def corpora(examples):
    articles = [examples[100:120], examples[120:140]]
    return Corpora(articles, examples[:40], examples[30:90], examples[140:160])


@pytest.fixture
def study(run, corpora, tmp_path):
    paths = {name: tmp_path / f"{name}&amp;.txt" for name in ("questions", "golden", "news")}
    for name, path in paths.items():
        path.write_text("".join(write_examples(getattr(corpora, name), "jsonl")), "utf-8")
    paths["free-text"] = tmp_path / "articles.txt"
    documents = ("".join(write_examples(article, "conll")) for article in corpora.articles)
    paths["free-text"].write_text("".join(f"-DOCSTART- O\n\n{d}" for d in documents), "utf-8")

    def study(*args, files=tuple(paths)):
        options = [part for name in files for part in (f"--{name}", paths[name])]
        return run("study", *options, "--output", tmp_path / "out", "--jobs", 1, *args)

    return study


def read_csv(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_default_plan_is_the_papers():
    example = Example("?")
    trials = plan(Corpora([[example]] * 946, [example] * 5452, [example]))
    steps = [500, 1000, 1500, 2000, 3000, 4000, 5000, 5452]
    assert sorted(trials) == sorted(
        [Trial(name, 946, 0) for name in ("hmm", "svm", "crf")]
        + [Trial("svm", articles, n) for articles in (946, 473, 0) for n in steps]
    )


@pytest.mark.parametrize(
    ("total", "steps"), [(1, [1]), (3, [1, 2, 3]), (300, [50, 100, 150, 200, 300])]
)
def test_the_steps_suit_the_file(total, steps):
    assert sorted(set(question_steps(total))) == steps


def test_articles_are_documents_or_else_examples():
    def sizes(data):
        return list(map(len, reading_to_articles(parse_examples(data, source="text"))))

    sentence, start = b"Oslo B-LOC\nwon O\n\n", b"-DOCSTART- O\n\n"
    assert sizes(start + sentence * 2 + start + sentence) == [2, 1]
    assert sizes(sentence * 3) == [1, 1, 1]


def test_it_cuts_first_and_then_drops_golden_questions(corpora, tmp_path):
    trial = Trial("svm", 1, 35)
    outcome = run_study(corpora, [trial], PAPER, folder=tmp_path, jobs=1)
    tagger = Tagger(trainer("svm")(corpora.articles[0] + corpora.questions[:30], PAPER))
    found = tagger.tag_batch(example.text for example in corpora.golden)
    assert outcome.results[trial] == {"golden": score(corpora.golden, found, max_errors=0)}
    assert outcome.dropped == 5


def test_the_cache_goes_by_content(corpora, tmp_path):
    def reused(corpora, settings=PAPER):
        return run_study(corpora, TRIALS, settings, folder=tmp_path, jobs=1).reused

    assert [reused(corpora), reused(corpora)] == [0, 3]
    edited = list(corpora.questions)
    edited[25] = Example("a question past the first twenty")
    assert reused(replace(corpora, questions=edited)) == 2
    assert reused(replace(corpora, golden=corpora.golden[:-1])) == 0
    assert reused(corpora, Settings("full")) == 0


def test_a_stopped_study_resumes(corpora, tmp_path, monkeypatch):
    whole = run_study(corpora, TRIALS, PAPER, folder=tmp_path / "whole", jobs=1)
    trainers = iter([trainer("hmm")] * 2)

    def interrupted(technique):
        if train := next(trainers, None):
            return train
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(running, "trainer", interrupted)
        run_study(corpora, TRIALS, PAPER, folder=tmp_path, jobs=1)
    assert run_study(corpora, TRIALS, PAPER, folder=tmp_path, jobs=1) == whole._replace(reused=2)


def test_worker_processes_give_the_same_results(corpora, tmp_path):
    one, two = (run_study(corpora, TRIALS, PAPER, folder=tmp_path / str(n), jobs=n) for n in (1, 2))
    assert one == two


def test_a_dask_cluster_does_the_work_and_gives_the_same_results(corpora, tmp_path):
    distributed = pytest.importorskip("distributed")
    local = run_study(corpora, TRIALS, PAPER, folder=tmp_path / "local", jobs=1)
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, processes=False, dashboard_address="127.0.0.1:0"
    )
    with cluster, running.dask_cluster(cluster.scheduler_address):
        assert run_study(corpora, TRIALS, PAPER, folder=tmp_path / "dask") == local
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) >= 3


def test_the_command_writes_tables_and_a_report_and_then_reuses_them(study, tmp_path):
    first, out = study("--question-counts", "20,40"), tmp_path / "out"
    assert "Trained 9 models, and took 0" in first.stderr
    assert "Left 10 golden questions out" in first.stderr
    assert [(row["technique"], row["tested_on"]) for row in read_csv(out / "table2.csv")] == [
        (technique, test) for technique in ("hmm", "svm", "crf") for test in ("news", "golden")
    ]
    grid, page = read_csv(out / "tables3-4.csv"), (out / "report.html").read_text("utf-8")
    assert [(int(row["articles"]), int(row["questions"])) for row in grid] == [
        (2, 0),
        *((articles, questions) for questions in (20, 40) for articles in (2, 1, 0)),
    ]
    assert all(f">{float(row['f_measure']):.2f}" in page for row in grid)
    assert page.count("data:image/svg+xml") == page.count("src=") == 3
    assert "golden&amp;amp;.txt" in page
    assert "No questions" in (out / "figure2.svg").read_text("utf-8")

    second = study("--question-counts", "20,40")
    assert "Trained 0 models, and took 9" in second.stderr
    assert (second.stdout, (out / "report.html").read_text("utf-8")) == (first.stdout, page)


def test_free_text_is_optional(study, tmp_path):
    options = "--technique", "hmm", "--features", "full", "--question-counts", "30"
    assert study(*options, files=["questions", "golden"]).exit_code == 0
    assert len(read_csv(tmp_path / "out" / "tables3-4.csv")) == 1
    assert "Table 2" not in (tmp_path / "out" / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--question-counts", "41"], "Give 0 to 40"),
        (["--article-counts", "3"], "Give 0 to 2"),
        (["--question-counts", "1,000"], "not a list of counts"),
        (["--question-counts", "-1"], "not a list of counts"),
        (["--question-counts", "0", "--article-counts", "0"], "Nothing can be trained"),
        (["--dask", "nonsense://"], "tcp://HOST:PORT"),
    ],
)
def test_bad_options_are_refused(study, options, message):
    result = study(*options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_training_on_the_golden_set_is_refused(study, tmp_path):
    result = study("--questions", tmp_path / "golden&amp;.txt", files=["golden"])
    assert result.exit_code == 2
    assert "once golden questions are left out" in result.stderr
