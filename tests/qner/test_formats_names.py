import pytest

from qner.errors import DataError
from qner.formats import parse_names, read_names

NAMES = [("Zoë", "PER"), ("Smith, Jones & Co", "ORG"), ("jira", None)]


@pytest.mark.parametrize(
    "text",
    [
        "Zoë\tPER\nSmith, Jones & Co\tORG\njira\t\n",
        'Zoë,person\n"Smith, Jones & Co",org\njira,null',
        'Zoë, PER\n\n"Smith, Jones & Co", ORG \n,\njira, None\n',
        "\ufeffName;Label\r\nZoë;PER\r\nSmith, Jones & Co;ORG\r\njira;\r\n;\r\n",
        "sep=;\nZoë;PER;;\nSmith, Jones & Co;ORG;;\njira;;;\n",
        'Our names,,\nid,type,name\n1,PER,Zoë\n2,ORG,"Smith, Jones & Co"\n3,,jira\n',
        "# Ours, all of them\nZoë\tPER\ta note\nSmith, Jones & Co\tORG\njira\t\ta tool\n",
        '[{"text": "Zoë", "label": "PER"}, {"text": "Smith, Jones & Co", "label": "ORG"},'
        '{"text": "jira", "label": null}]',
        '{"names": [{"text": "Zoë", "label": "PER"}, {"text": "Smith, Jones & Co", "label": "ORG"}]'
        '}\n{"text": "jira", "label": null}',
    ],
)
def test_names_as_people_save_them(text):
    assert parse_names(text.encode(), source="names") == NAMES


def test_a_first_name_that_looks_like_a_header():
    assert parse_names(b"Kind,ORG\nAda,PER", source="names") == [("Kind", "ORG"), ("Ada", "PER")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ada,PER\nzorbex", "'zorbex' has no label"),
        ("Ada,PER\nzorbex,PRODUCT", "has the label 'PRODUCT'"),
        ("Ada,PER\nAcme, Inc.,ORG", "quote a name"),
        ("Ada\tPER\nzorbex\t\tORG", "wrong column"),
        ("Ada,PER\n,ORG", "at least one word"),
        ('Ada,PER\n"zorbex,ORG\nLima,LOC', "cannot be read"),
        ('[\n{"text": "zorbex"}]', "Give each name as"),
    ],
)
def test_faults_name_the_line_and_the_cause(text, cause):
    with pytest.raises(DataError, match=f"^names, line 2.*{cause}"):
        parse_names(text.encode(), source="names")


def test_another_encoding(tmp_path):
    (path := tmp_path / "names.csv").write_text("Ada,PER\nZoë,PER", "cp1252")
    with pytest.raises(DataError, match=r"line 2: .*--encoding"):
        read_names(path)
    assert read_names(path, encoding="cp1252") == [("Ada", "PER"), ("Zoë", "PER")]
