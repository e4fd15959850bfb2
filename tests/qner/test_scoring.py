import pytest

from qner.comparison import compare
from qner.entities import Entity, Example, Span
from qner.errors import DataError
from qner.scoring import score

TEXT = "Ada King left Peru for Intel in May"
EXAMPLE = Example(TEXT, (Span(0, 8, "PER"), Span(14, 18, "LOC"), Span(23, 28, "ORG")))


def found(*spans):
    return [Entity(TEXT[start:end], label, start, end, 0.9) for start, end, label in spans]


RIGHT = found(*EXAMPLE.spans)
MIXED = found((0, 3, "PER"), (14, 18, "LOC"), (23, 28, "LOC"), (32, 35, "PER"))


def test_the_papers_counts():
    report = score([EXAMPLE, EXAMPLE], [RIGHT, MIXED])
    assert report["counts"] == {"correct": 4, "incorrect": 2, "spurious": 1, "expected": 6}
    assert (report["precision"], report["recall"]) == (4 / 7, 4 / 6)
    assert report["f_measure"] == pytest.approx(8 / 13)
    assert report["per_label"]["LOC"]["precision"] == 2 / 3
    assert [error["index"] for error in report["errors"]] == [1]
    assert not report["suitable"]


@pytest.mark.parametrize("alpha", [0, 0.5, 4])
def test_alpha(alpha):
    p, r = 1 / 4, 1 / 3
    expected = (1 + alpha) * p * r / (alpha * p + r)
    assert score([EXAMPLE], [MIXED], alpha=alpha)["f_measure"] == pytest.approx(expected)


def test_a_span_that_only_touches_a_golden_one_is_spurious():
    assert score([EXAMPLE], [found((8, 14, "PER"))])["counts"]["spurious"] == 1


def test_the_interval_is_seeded_and_narrows_with_more_questions():
    few, again, many = (score([EXAMPLE] * 2 * n, [RIGHT, MIXED] * n) for n in (10, 10, 1000))
    assert few == again
    assert (
        few["interval"][0] < many["interval"][0] < 8 / 13 < many["interval"][1] < few["interval"][1]
    )
    assert (len(many["errors"]), many["wrong_examples"]) == (100, 1000)


def test_nothing_to_score_is_an_error():
    with pytest.raises(DataError, match="no examples"):
        score([], [])


@pytest.mark.parametrize(
    ("broken", "p_value", "verdict"),
    [(0, 1, "no clear difference"), (3, 2 / 2**3, "no clear difference"), (7, 2 / 2**7, "worse")],
)
def test_comparison_is_a_paired_test(broken, p_value, verdict):
    a, b = [RIGHT] * 100, [MIXED] * broken + [RIGHT] * (100 - broken)
    result = compare([EXAMPLE] * 100, a, b)
    assert result["p_value"] == pytest.approx(p_value, abs=0.01)
    assert (result["verdict"], result["passes"]) == (verdict, verdict != "worse")
    assert (len(result["broken"]), result["fixed"]) == (broken, [])
    assert len(compare([EXAMPLE] * 100, b, a)["fixed"]) == broken
