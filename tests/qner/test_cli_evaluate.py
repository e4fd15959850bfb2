import json

import pytest

from qner.formats import write_examples
from qner.scoring import score


@pytest.fixture
def golden(tmp_path, examples):
    path = tmp_path / "golden.txt"
    rows = "".join(write_examples(examples[:40], "xml"))
    path.write_text(rows + "is <PER>[bold]\x1b[2Jit</PER> <MISC>Zoë</MISC>?", "utf-8")
    return path


@pytest.fixture
def evaluate(run):
    return lambda *args: run("evaluate", "--model", "tiny", *args)


def test_json_is_the_scorers_object_a_line_a_file(
    evaluate, tiny, store, examples, tmp_path, golden
):
    (path := tmp_path / "a.conll").write_text("".join(write_examples(examples, "conll")), "utf-8")
    result = evaluate(path, golden, "--json", "--alpha", 2, "--max-errors", 1)
    first, second = map(json.loads, result.stdout.splitlines())
    found = tiny.tag_batch(text for text, _ in examples)
    assert first == {
        **score(examples, found, alpha=2, max_errors=1),
        "model": {"name": "tiny", "version": store.live("tiny")},
        "dropped": {},
    }
    assert second["dropped"] == {"MISC": 1}
    assert "golden.txt: dropped 1 span (MISC 1)" in result.stderr


def test_skipped_rows_are_reported(evaluate, tmp_path):
    rows = [{"text": "Why?", "answer": answer} for answer in ("accept", "reject")]
    (path := tmp_path / "prodigy.json").write_text(json.dumps(rows))
    result = evaluate(path, "--json")
    assert json.loads(result.stdout)["skipped"] == {"answered reject": 1}
    assert "skipped 1 row (answered reject 1)" in result.stderr


def test_the_table_has_the_figures_and_shows_text_as_text(evaluate, golden):
    report = json.loads(evaluate(golden, "--json").stdout)
    table = evaluate(golden, "--max-errors", 50).stdout
    total = next(line for line in table.splitlines() if line.startswith("all")).split()
    assert total[3:] == [f"{report['f_measure']:.2%}", *map(str, report["counts"].values())]
    assert "expected PER [[bold]\\u001b[2Jit]" in table
    assert "\x1b" not in table


def test_the_report_is_written_but_never_over_a_golden_set(evaluate, golden, tmp_path):
    before = golden.read_bytes()
    assert evaluate(golden, "--html", tmp_path / "report.html").exit_code == 0
    assert "golden.txt" in (tmp_path / "report.html").read_text("utf-8")
    assert "is also an input" in evaluate(golden, "--html", golden).stderr
    assert golden.read_bytes() == before


@pytest.mark.parametrize(
    ("content", "cause", "remedy"),
    [
        (b"<PER>Ada</PER>\n<PER>Zo\xeb</PER>", "line 2: ", ["--encoding", "latin-1"]),
        (b"Who is Ada?", "has no labels", ["--format", "xml"]),
    ],
)
def test_one_bad_file_means_no_score(evaluate, tmp_path, content, cause, remedy):
    (good := tmp_path / "good").write_bytes(b"<PER>Ada</PER>")
    (bad := tmp_path / "bad").write_bytes(content)
    result = evaluate(good, bad)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert remedy[0] in result.stderr
    assert evaluate(good, bad, *remedy).exit_code == 0


@pytest.mark.parametrize("alpha", ["-1", "nan", "inf"])
def test_alpha_is_a_weight(evaluate, golden, alpha):
    assert evaluate(golden, "--alpha", alpha).exit_code == 2
