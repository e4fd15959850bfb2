import pytest

from qner.entities import Entity
from qner.errors import DataError
from qner.names import Names


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        ([("zorbex", "ORG")], "ZORBEX's Zorbex", [("ZORBEX", "ORG"), ("Zorbex", "ORG")]),
        ([("zorbex", "ORG")], "zorbexian prezorbex", []),
        (
            [("ada", "PER"), ("ada labs", "ORG")],
            "Ada  Labs, Ada",
            [("Ada  Labs", "ORG"), ("Ada", "PER")],
        ),
        ([("ada", "PER"), ("ada lite", None)], "ada lite", []),
        ([("Zoë", "PER")], "😀 zoe\u0308?", [("zoe\u0308", "PER")]),
        ([("a.b (c)", "ORG")], "axb (c) a.b (c)", [("a.b (c)", "ORG")]),
    ],
)
def test_matching(names, text, expected):
    found = Names(names).apply(text, [])
    assert [(text[e.start : e.end], e.label) for e in found] == expected
    assert all(entity.score == 1 for entity in found)


def test_names_win_over_the_model():
    text = "jo bloggs left peru for apollo"
    peru = Entity("peru", "LOC", 15, 19, 0.9)
    model = [Entity("jo bloggs", "PER", 0, 9, 0.9), peru, Entity("apollo", "PER", 24, 30, 0.9)]
    found = Names([("bloggs", "ORG"), ("apollo", None)]).apply(text, model)
    assert found == [Entity("bloggs", "ORG", 3, 9, 1.0), peru]


@pytest.mark.parametrize("name", [(" ", "PER"), ("a " * 33, "PER"), ("ada", "FOOD")])
def test_a_name_that_could_never_work_is_refused(name):
    with pytest.raises(DataError, match="The name"):
        Names([name])
