import json
import os
import pty
import select
import subprocess
import sys

import pytest

from qner.formats import parse_examples

QUESTION = "😀 did Zorbex hire Ada in Lima?"


@pytest.fixture
def names(tmp_path):
    (path := tmp_path / "names.csv").write_text("zorbex,ORG\nada,PER\nlima,LOC\n😀,none", "utf-8")
    return path


@pytest.fixture
def tag(run):
    return lambda *args, **options: run("tag", "--model", "tiny", *args, **options)


def test_a_question_gets_the_reply_of_the_service(tag, tiny, store, examples):
    text = next(text for text, _ in examples if tiny.tag(text))
    reply = json.loads(tag(text).stdout)
    assert list(reply) == ["text", "entities", "template", "model"]
    assert reply["model"] == {"name": "tiny", "version": store.live("tiny")}
    spans = [(e["start"], e["end"], e["label"]) for e in reply["entities"]]
    assert spans == [entity.span for entity in tiny.tag(text)]
    assert json.loads(tag(text, "--min-score", 1).stdout)["entities"] == []


def test_names_labels_and_offsets(tag, names):
    result = tag(QUESTION, "--names", names, "--labels", "org,Location", "--offsets", "utf16")
    reply = json.loads(result.stdout)
    assert reply["template"] == "😀 did ORG hire Ada in LOC?"
    assert (reply["offsets"], reply["entities"][0]["start"]) == ("utf16", 7)


@pytest.mark.parametrize("format", ["jsonl", "xml", "conll"])
def test_the_output_is_a_golden_set(tag, tiny, examples, tmp_path, format):
    texts = [text for text, _ in examples]
    (path := tmp_path / "questions.txt").write_text("\r\n".join(texts), "utf-8-sig")
    result = tag("--input", path, "--format", format)
    assert result.stderr == ""
    assert parse_examples(result.stdout_bytes, source="output").examples == [
        (text, tuple(e.span for e in found))
        for text, found in zip(texts, tiny.tag_batch(texts), strict=True)
    ]


@pytest.mark.parametrize("args", [(), ("--input", "-")])
def test_standard_input(tag, args):
    result = tag(*args, "--encoding", "cp1252", input=b"Zo\xeb?\n\n \nWhy?\n")
    assert [json.loads(row)["text"] for row in result.stdout.splitlines()] == ["Zoë?", "Why?"]
    assert "skipped 2 blank lines" in result.stderr


def test_labelled_input_is_remarked_on(tag):
    assert "looks labelled" in tag(input='{"text": "Who?"}\n').stderr


@pytest.mark.parametrize(("line", "cause"), [(b"Zo\xeb?", "line 2"), (b"<PER>?", "Use jsonl")])
def test_rows_before_a_bad_line_are_kept(tag, line, cause):
    result = tag("--format", "xml", input=b"why?\n" + line + b"\nhow?\n")
    assert (result.exit_code, result.stdout) == (2, "why?\n")
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([" "], "blank"),
        (["Zo\udceb?"], "not UTF-8"),
        (["Who?", "--input", "-"], "not both"),
        (["Who?", "--labels", "PER,DATE"], "'DATE' is not a label"),
        (["Who?", "--min-score", "nan"], "not a finite number"),
        (["Who?", "--model", "huge"], "no model 'huge'"),
    ],
)
def test_mistakes(tag, args, cause):
    result = tag(*args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_terminal_is_answered_at_once_and_gets_no_control_codes(store):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "qner", "tag", "--model", "tiny", "--format", "xml"]
    command += ["--models", store.root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=terminal, bufsize=0) as process:
        process.stdin.write(b"why\x1b[2J?\n")
        assert select.select([screen], [], [], 60)[0]
        shown = os.read(screen, 1000)
    os.close(screen)
    os.close(terminal)
    assert process.returncode == 0
    assert b"\\u001b" in shown
    assert b"\x1b" not in shown
