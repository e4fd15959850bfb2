import pytest
from hypothesis import given
from hypothesis import strategies as st

from qner.entities import Example, Span
from qner.formats import FORMATS
from qner.training.annotation.corrections import respace

SLICE = [
    Example("🙂 is  Ada's cat in Peru?", (Span(6, 9, "PER"), Span(19, 23, "LOC"))),
    Example("who runs AT&T?"),
]


@pytest.fixture
def project(make_project):
    return make_project(SLICE, ["where is Lima?"])


@pytest.fixture
def exported(run, project, tmp_path):
    run("annotate", "export", project.folder, tmp_path / "slice.txt")
    return tmp_path / "slice.txt"


def edit(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.mark.parametrize("format", FORMATS)
def test_a_slice_comes_back_in_every_format(run, project, tmp_path, format):
    run("annotate", "export", project.folder, tmp_path / "slice", "--format", format)
    result = run("annotate", "import", project.folder, tmp_path / "slice")
    assert "Saved 2 questions, 0 with new labels" in result.stdout
    assert project.labels() == SLICE


def test_corrections_are_read_as_windows_saves_them(run, project, exported):
    edit(exported, "AT&T", "<org>AT&T</org>")
    exported.write_text(exported.read_text("utf-8").replace("\n", " \r\n"), "utf-8-sig")
    assert "1 with new labels" in run("annotate", "import", project.folder, exported).stdout
    assert project.labels() == [SLICE[0], Example("who runs AT&T?", (Span(9, 13, "ORG"),))]


def test_bare_columns_find_their_question(run, project, exported):
    exported.write_text("who O\nruns O\nAT B-ORG\n& I-ORG\nT I-ORG\n? O\n")
    run("annotate", "import", project.folder, exported)
    assert project.labels() == [Example("who runs AT&T?", (Span(9, 13, "ORG"),))]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("who ran AT&T?", "The nearest is 'who runs AT&T?'"),
        ("zzz\x1b[2J", r"Question 2, 'zzz\x1b[2J', is not in the project"),
        ("who runs AT&T?\nwho runs <ORG>AT&T</ORG>?", "twice, with different labels"),
        ("who runs <ORG>AT&T?", "line 2"),
    ],
)
def test_a_faulty_file_changes_nothing(run, project, exported, new, message):
    edit(exported, "who runs AT&T?", new)
    before = exported.read_bytes()
    result = run("annotate", "import", project.folder, exported)
    assert result.exit_code == 2
    assert message in result.stderr
    assert project.labels() == []
    assert exported.read_bytes() == before


@pytest.mark.parametrize("state", ["open", "done"])
def test_a_stale_file_does_not_undo_later_work(run, project, exported, state):
    project.correct({2: [Span(9, 13, "ORG")]}, state)
    assert "--replace" in run("annotate", "import", project.folder, exported).stderr
    assert project.question(2).spans == (Span(9, 13, "ORG"),)
    run("annotate", "import", project.folder, exported, "--replace")
    assert project.labels() == SLICE


def test_export_does_not_overwrite_corrections(run, project, exported):
    edit(exported, "AT&T", "<ORG>AT&T</ORG>")
    assert "already exists" in run("annotate", "export", project.folder, exported).stderr
    assert "<ORG>AT&T" in exported.read_text("utf-8")


WORDS = st.sampled_from(["a", "Peru", "e\u0301", "🙂", "'s", "東京"])
GAPS = st.sampled_from(["", " ", "  ", "\t", "\xa0", "\u200b"])


@given(st.lists(st.tuples(WORDS, GAPS, GAPS, st.booleans())))
def test_spans_keep_their_words_under_any_spacing(rows):
    def spaced(side):
        text, spans = "", []
        for word, *gaps, is_name in rows:
            spans += [Span(len(text), len(text + word), "LOC")] * is_name
            text += word + gaps[side]
        return Example(text, tuple(spans))

    assert respace(spaced(0), spaced(1).text) == spaced(1).spans
