import json

import pytest

from qner.entities import Example, Span
from qner.errors import DataError
from qner.formats import TooManyExamplesError, parse_examples, read_examples, rows_to_examples

A, B, C = "Was Zoë Adler in São Paulo ?", "Who owns AT&T ?", "Is 3 < 5 ?"
EXAMPLES = [
    Example(A, (Span(4, 13, "PER"), Span(17, 26, "LOC"))),
    Example(B, (Span(9, 13, "ORG"),)),
    Example(C),
]
IOB2 = """\
Was O
Zoë B-PER
Adler I-PER
in O
São B-LOC
Paulo I-LOC
? O

Who O
owns O
AT&T B-ORG
? O

Is O
3 O
< O
5 O
? O
"""
BILOU = IOB2.replace("I-", "L-").replace("B-ORG", "U-ORG")


def dump(value, **options):
    return json.dumps(value, ensure_ascii=False, **options)


def jsonl(rows):
    return "".join(dump(row) + "\n" for row in rows)


def studio(text, spans):
    return [{"start": a, "end": b, "text": text[a:b], "labels": [c]} for a, b, c in spans]


def annotation(text, spans, **more):
    return {"result": [{"type": "labels", "value": v} for v in studio(text, spans)], **more}


def indexed(sentence):
    rows = ["\t".join([str(i), *row.split(), "-"]) for i, row in enumerate(sentence, 1)]
    return "\n".join(["# sent_id = 1", *rows, "", ""])


OURS = [{"text": text, "entities": [s._asdict() for s in spans]} for text, spans in EXAMPLES]
FILES = {
    "inline": "Was <PER>Zoë Adler</PER> in <location>São Paulo</LOC> ?\n"
    "Who owns <Organisation>AT&T</Organisation> ?\nIs 3 < 5 ?\n",
    "iob2": IOB2,
    "iob1": IOB2.replace("B-", "I-"),
    "io": IOB2.replace("B-", "").replace("I-", ""),
    "bilou": BILOU,
    "iobes": BILOU.replace("L-", "E-").replace("U-", "S-"),
    "tabs": IOB2.replace(" ", "\t"),
    "aligned": IOB2.replace(" ", "     "),
    "conll2003": "-DOCSTART- -X- O O\n\n" + IOB2.replace(" ", " NN I-NP "),
    "indexed": "".join(indexed(sentence.splitlines()) for sentence in IOB2.split("\n\n")),
    "jsonl": jsonl(OURS),
    "array": dump(OURS),
    "indented array": dump(OURS, indent=2),
    "indented rows": "\n".join(dump(row, indent=2) for row in OURS),
    "request": dump({"examples": OURS}, indent=1),
    "batch reply": dump({"results": OURS, "model": {"name": "default"}}),
    "doccano": jsonl({"id": 1, "text": text, "label": spans[::-1]} for text, spans in EXAMPLES),
    "doccano relations": jsonl(
        {"text": t, "entities": [{"start_offset": a, "end_offset": b, "label": c} for a, b, c in s]}
        for t, s in EXAMPLES
    ),
    "prodigy": jsonl(
        {"text": text, "answer": "accept"} | ({"spans": [s._asdict() for s in ss]} if ss else {})
        for text, ss in EXAMPLES
    ),
    "label studio": dump(
        [{"data": {"question": e.text}, "annotations": [annotation(*e)]} for e in EXAMPLES]
    ),
    "label studio min": dump(
        [
            {"text": text, "annotation_id": 1} | ({"label": studio(text, spans)} if spans else {})
            for text, spans in EXAMPLES
        ]
    ),
}
SAVINGS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n \n" + text.replace("\n\n", "\n\t\n\n") + "\n\n",
    "no final newline": str.rstrip,
}


def parse(text, **options):
    return parse_examples(text.encode(), source="gold", **options)


def row(*spans, text="Who is Ada Lovelace?", **more):
    entities = [dict(zip(("start", "end", "label", "text"), span, strict=False)) for span in spans]
    return dump({"text": text, "entities": entities, **more}) + "\n"


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", FILES)
def test_every_format_reads_alike_however_it_is_saved(name, saving):
    assert parse(SAVINGS[saving](FILES[name])).examples == EXAMPLES


@pytest.mark.parametrize("name", ["inline", "iob2", "jsonl"])
def test_files_joined_with_their_byte_order_marks(name):
    assert parse(f"\ufeff{FILES[name]}\n" * 2, encoding="UTF-8").examples == EXAMPLES * 2


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["inline", "iob2", "jsonl"])
def test_other_encodings_are_refused_until_named(name, encoding):
    data = ("\n" + FILES[name]).encode(encoding)
    line = 1 if encoding == "utf-16" else 3 if (name, encoding) == ("iob2", "latin-1") else 2
    with pytest.raises(DataError, match=f"gold, line {line}: .*--encoding.*charset"):
        parse_examples(data, source="gold")
    assert parse_examples(data, source="gold", encoding=encoding).examples == EXAMPLES


@pytest.mark.parametrize("encoding", ["klingon", "zlib", "rot13", "punycode", "idna", "a\0"])
def test_only_text_encodings_are_taken(encoding):
    with pytest.raises(DataError, match="is not a text encoding"):
        parse(IOB2, encoding=encoding)


@pytest.mark.parametrize(
    ("spelling", "label"),
    [
        ("person", "PER"),
        ("PERSON", "PER"),
        ("GPE", "LOC"),
        ("Location", "LOC"),
        ("FAC", "LOC"),
        ("organisation", "ORG"),
        ("ORGANIZATION", "ORG"),
    ],
)
def test_spellings_of_labels(spelling, label):
    for text in (f"<{spelling}>X</{spelling}>", f"X B-{spelling}", row((0, 1, spelling), text="X")):
        assert parse(text).examples == [Example("X", (Span(0, 1, label),))]


@pytest.mark.parametrize(
    "text",
    [
        "<MISC>New Age</MISC> <PER>Ada</PER>",
        "New I-MISC\nAge I-MISC\nAda I-PER",
        row((0, 7, "MISC"), (8, 11, "PER"), text="New Age Ada"),
    ],
)
def test_other_labels_are_dropped_and_counted(text):
    reading = parse(text)
    assert reading.examples == [Example("New Age Ada", (Span(8, 11, "PER"),))]
    assert reading.dropped == {"MISC": 1}


@pytest.mark.parametrize(
    "tags", ["I-LOC B-LOC I-LOC", "B-LOC B-LOC I-LOC", "U-LOC B-LOC L-LOC", "S-LOC I-LOC E-LOC"]
)
def test_names_that_touch_stay_apart(tags):
    text = "\n".join(map(" ".join, zip(["Lima", "New", "York"], tags.split(), strict=True)))
    assert parse(text).examples[0].spans == (Span(0, 4, "LOC"), Span(5, 13, "LOC"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# text = Ada's  cat?\nAda B-PER\n's O\ncat O\n? O", "Ada's  cat?"),
        ("# text = Ada's cat?\nAda B-PER\ncat O\n? O", "Ada cat ?"),
        ("# a comment\nAda B-PER\n# O\n#tbt O", "Ada # #tbt"),
        ("1\tAda\tB-PER\n2-3\tdu\t_\n2\tde\tO\n3\tle\tO", "Ada de le"),
        ('"Ada"\t"B-PER"\n""""\tO\n"\tO', 'Ada " "'),
        ("Ada\tB-PER\n10 000\tO", "Ada 10 000"),
        ("1\tAda\tB-PER\tO\n2\t?\tO\tO", "Ada ?"),
        ("<PER>Ada</PER> asks what <div> does", "Ada asks what <div> does"),
        ("<PER>Ada </PER>&amp; a\u2028b", "Ada &amp; a\u2028b"),
    ],
)
def test_the_text_that_is_read(text, expected):
    assert parse(text).examples == [Example(expected, (Span(0, 3, "PER"),))]


@pytest.mark.parametrize(
    "text", ["[urgent] <PER>Ada</PER>?", "{<PER>Ada</PER>}", "<PER>Jo</PER> O"]
)
def test_questions_that_look_like_other_formats(text):
    assert parse(text).format == "xml"


@pytest.mark.parametrize(
    ("text", "documents"),
    [
        (IOB2, []),
        (f"-DOCSTART- O\n\n{IOB2}\n-DOCSTART- O\n\n{IOB2}", [0, 3]),
        (f"{IOB2}\n-DOCSTART- O\n\n{IOB2}\n-DOCSTART- O\n", [0, 3]),
        (f"# newdoc id = a\n{IOB2}\n# newdoc id = b\n{IOB2}", [0, 3]),
    ],
)
def test_documents(text, documents):
    assert parse(text).documents == documents


@pytest.mark.parametrize(("unit", "start"), [("codepoint", 3), ("utf16", 4), ("utf8", 7)])
def test_offsets_in_a_reply(unit, start):
    reply = row((start, start + 3, "PER", "Ada"), text="😀é Ada", offsets=unit)
    assert parse(reply).examples[0].spans == (Span(3, 6, "PER"),)


def test_rows_that_their_tool_marks_as_not_labelled_are_skipped_and_counted():
    spans = EXAMPLES[1].spans
    rows = [
        {"text": A, "spans": [], "answer": "reject"},
        {"text": A, "answer": "ignore"},
        {"data": {"text": A}, "annotations": [], "predictions": [annotation(A, [])]},
        {"data": {"text": A}, "annotations": [annotation(A, [], was_cancelled=True)]},
        {"results": [{"error": {"code": "blank"}}]},
        {
            "data": {"text": B, "source": "mail"},
            "annotations": [annotation(B, []), annotation(B, spans, ground_truth=True)],
        },
    ]
    reading = parse(jsonl(rows))
    assert reading.examples == [EXAMPLES[1]]
    assert reading.places == ["line 6"]
    assert reading.skipped == {
        "answered reject": 1,
        "answered ignore": 1,
        "not annotated": 2,
        "an error in a batch": 1,
    }


DISAGREEMENT = {"data": {"text": B}, "annotations": [annotation(B, []), annotation(*EXAMPLES[1])]}


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ("inline", "Who is <PER>Ada?", "<PER> is unclosed"),
        ("inline", "<ORG>Bank of <LOC>Peru</LOC></ORG>", "<LOC> is nested in <ORG>"),
        ("inline", "Who is Ada</PER>?", "</PER> closes nothing"),
        ("inline", "Who is <PER>Ada</ORG>?", "<PER> is closed by </ORG>"),
        ("inline", "Who is <PER> </PER>?", "is empty"),
        ("inline", "</questions>", "root of an XML document"),
        ("jsonl", row((7, 19, "PER"), (11, 19, "LOC")), "'Lovelace' .* overlap"),
        ("jsonl", row((7, 21, "PER")), "out of range"),
        ("jsonl", row((-1, 3, "PER")), "out of range"),
        ("jsonl", row((9, 7, "PER")), "out of range"),
        ("jsonl", row((7, 10, "PER", "Eva")), "covers 'Ada', which differs from its text, 'Eva'"),
        ("jsonl", row((True, 10, "PER")), "whole number"),
        ("jsonl", row((7, 10, 2)), '2 for its "label"'),
        ("jsonl", row((7, 10, "")), "is not a label"),
        ("jsonl", row((1, 2, "PER"), text="😀", offsets="utf16"), "cuts a character in two"),
        ("jsonl", row(offsets="bytes"), "\"offsets\" is 'bytes'"),
        ("jsonl", row(text=" "), "text is blank"),
        ("jsonl", '{"text": "\\ud83d", "entities": []}', "surrogate"),
        ("jsonl", '{"text": "Who is Ada?"}', '"entities" is missing'),
        ("jsonl", '{"text": "Who is Ada?", "entities": null}', '"entities" is null'),
        ("jsonl", '{"text": "Who is Ada?", "label": "HUM"}', "\"label\" is 'HUM'"),
        ("jsonl", '{"question": "Who is Ada?", "entities": []}', '"text" is missing'),
        ("jsonl", '{"text": "Who?", "entities": []\n' + row(), "not valid"),
        ("jsonl", dump(DISAGREEMENT), "annotations disagree"),
        pytest.param("jsonl", "[" * 100_000, "nested too deeply", id="deep"),
        ("iob2", "Ada 0", "'0' is not a tag"),
        ("iob2", "Karen O I-PER", "does not have 2 columns"),
        ("conll2003", "Ada NN I-NP", "does not have 4 columns"),
    ],
)
def test_faults_name_the_line_and_the_cause(good, bad, cause):
    line = FILES[good].count("\n") + 2
    with pytest.raises(DataError, match=f"^gold, line {line}: .*{cause}"):
        parse(f"{FILES[good]}\n{bad}")


def test_faults_inside_one_document_name_the_item():
    with pytest.raises(DataError, match="gold, line 4, item 2: "):
        parse(f"[\n{row()},\n{row((0, 99, 'PER'))}]")
    with pytest.raises(DataError, match=r"gold, line 1, examples\[3\]: "):
        parse(dump({"examples": [*OURS, 7]}))


@pytest.mark.parametrize("name", ["jsonl", "indented array"])
def test_json_under_a_title_is_not_taken_for_questions(name):
    with pytest.raises(DataError, match=r"line 1: The JSON .* not valid"):
        parse("// our golden set\n" + FILES[name])


def test_sentences_that_lost_their_bounds_are_refused():
    with pytest.raises(DataError, match="A blank line follows every token"):
        parse(IOB2.replace("\n", "\r\r\n"))
    with pytest.raises(DataError, match="line 1: This sentence does not end"):
        parse("a O\n" * 100_001)


@pytest.mark.parametrize(
    "text", ["", "\ufeff\r\n \n", "[]", '{"examples": []}', '{"text": "a", "answer": "reject"}']
)
def test_a_file_without_examples_is_an_error(text):
    with pytest.raises(DataError, match="gold has no examples"):
        parse(text)


@pytest.mark.parametrize("text", ["Who is Ada?\nWhere is Peru?", "Who is Karen O"])
def test_plain_text_has_no_entities_only_if_the_user_says_so(text):
    with pytest.raises(DataError, match=r"has no labels.*--format xml"):
        parse(text)
    assert parse(text, format="xml").examples == [Example(line) for line in text.split("\n")]


@pytest.mark.parametrize("format", ["jsonl", "xml", "conll", "csv"])
def test_a_wrong_format_is_never_read(format):
    for name, right in {"inline": "xml", "iob2": "conll", "jsonl": "jsonl"}.items():
        if format != right:
            with pytest.raises(DataError):
                parse(FILES[name], format=format)


@pytest.mark.parametrize("name", FILES)
def test_the_limit(name):
    assert parse(FILES[name], limit=3).examples == EXAMPLES
    with pytest.raises(TooManyExamplesError, match="more than 2 examples"):
        parse(FILES[name], limit=2)


def test_reading_stops_at_the_limit():
    with pytest.raises(TooManyExamplesError):
        parse(FILES["jsonl"] + "never reached", limit=2)


def test_parsed_json():
    assert rows_to_examples(OURS, source="body").examples == EXAMPLES
    assert rows_to_examples({"examples": OURS}, source="body").examples == EXAMPLES
    with pytest.raises(DataError, match=r"^body, examples\[3\]: "):
        rows_to_examples({"examples": [*OURS, 7]}, source="body")


def test_a_missing_file(tmp_path):
    with pytest.raises(DataError, match="gone cannot be read"):
        read_examples(tmp_path / "gone")
