import json

import pytest

from qner.formats import read_examples, write_examples
from qner.training.golden import WRITTEN_GOLDEN


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def file(name, *lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return name

    return file


def test_converting_through_every_format_loses_nothing(run, file, examples):
    source = file("a.jsonl", *write_examples(examples, "jsonl"))
    for target, format in {"b.xml.txt": "xml", "c.conll": "conll", "d.json": "jsonl"}.items():
        assert run("data", "convert", source, "-o", target).exit_code == 0
        reading = read_examples(source := target)
        assert (reading.format, reading.examples) == (format, examples)


def test_files_are_joined_on_standard_output(run, file):
    files = file("a", "<person>Ada</person>?"), file("b", "Lima I-LOC", "Thai I-MISC")
    result = run("data", "convert", *files, "--to", "xml")
    assert result.stdout == "<PER>Ada</PER>?\n<LOC>Lima</LOC> Thai\n"
    assert "b: dropped 1 span (MISC 1)" in result.stderr


def test_conll_keeps_its_documents(run, file):
    source = file("a", "Ada I-PER", "", "Why O", "", "-DOCSTART- O", "", "Lima I-LOC")
    run("data", "convert", source, "-o", "b.conll")
    assert read_examples("b.conll").documents == [0, 2]


def test_a_refusal_leaves_every_file_as_it_was(run, file, tmp_path):
    source = file("a.jsonl", '{"text": "Why?", "label": []}', '{"text": "a\\nb", "label": []}')
    file("old.xml", "old")
    (tmp_path / "link.jsonl").symlink_to(source)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    causes = {"old.xml": "cannot be written", "link.jsonl": "also an input", "b.txt": "--to"}
    for target, cause in causes.items():
        result = run("data", "convert", source, "-o", target)
        assert result.exit_code == 2
        assert cause in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before


def test_an_output_link_is_followed(run, file, tmp_path):
    (tmp_path / "link.xml").symlink_to(file("real.xml", "old"))
    run("data", "convert", file("a", "Ada B-PER"), "-o", "link.xml")
    assert (tmp_path / "real.xml").read_text() == "<PER>Ada</PER>\n"


def test_check_finds_each_kind_of_fault(run, file):
    own = read_examples(WRITTEN_GOLDEN).examples[0]
    first = file(
        "a",
        "Did <PER>Quill</PER> ring?",
        "did <PER>QUILL</PER> ring",
        "Is <ORG>Quill</ORG>ish a word?",
        "Did <PER>Quill</PER> write?",
    )
    second = file("b", "Did Quill ring ?", "", *write_examples([own], "xml"), "<PER>Zed</PER>?")
    result = run("data", "check", first, second, "--golden", file("g", "<PER>zed</PER>"), "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 1
    assert report.pop("files")["a"] == {
        "format": "xml",
        "examples": 4,
        "without_entities": 0,
        "entities": {"PER": 3, "LOC": 0, "ORG": 1},
        "dropped": {},
        "skipped": {},
    }
    assert {kind: [(f["where"], f["detail"]) for f in fs] for kind, fs in report.items()} == {
        "conflicts": [("b, line 1", "has no entities, but a, line 1 has PER [Quill]")],
        "golden_overlap": [
            ("b, line 3", "also in a golden set of qner's own"),
            ("b, line 5", "also in g, line 1"),
        ],
        "duplicates": [("a, line 2", "repeats a, line 1")],
        "split_tokens": [("a, line 3", "ORG [Quill] splits a token")],
        "ambiguous_names": [("a, line 3", "ORG 1, PER 3")],
    }


def test_duplicates_alone_are_no_verdict(run, file):
    result = run("data", "check", file("a", *["Did <PER>Quill</PER> ring\x1b?"] * 3), "--show", 1)
    assert result.exit_code == 0
    assert "a (xml): 3 examples, 0 without entities; PER 3, LOC 0, ORG 0\n" in result.stdout
    assert "Duplicates: 2\n  a, line 2: Did Quill ring\\u001b?\n" in result.stdout
    assert "line 3" not in result.stdout
