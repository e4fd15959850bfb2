import gzip

import numpy as np
import pytest

from qner.errors import DataError
from qner.lexicon import Lexicon, hash_word
from qner.training.facets import facet_bit
from qner.training.lexicon import Name, add_names
from qner.training.name_lists import load_lexicon, read_name_list, save_lexicon

NAMES = [
    Name("Zorbex, Inc.", "org", "", 10),
    Name("Åsa Quill", "person", "", 10),
    Name("Blue Tuesday", "work", "", 10),
]
CATALOGUE = 'name\tkind\tsource\tfame\n"Odd Al" Quill\tperson\tmine\t6\nFizz\ttopic:food\tmine\t0\n'


def read(tmp_path, content, name="names.csv", **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_name_list(tmp_path / name, **options))


def facets(lexicon, *words):
    return lexicon.find_names(np.array([hash_word(word) for word in words], "u8"))[2].tolist()


@pytest.mark.parametrize(
    "content",
    [
        "Zorbex, Inc.\tORG\nÅsa Quill\tPER\nBlue Tuesday\twork",
        '\ufeffName,Label\r\n"Zorbex, Inc.",ORG\r\nÅsa Quill,Person\r\nBlue Tuesday,Work\r\n,\r\n',
        "sep=;\nZorbex, Inc.;organisation\n\n# Mine\nÅsa Quill;per\nBlue Tuesday;work\n",
        'kind,id,name\norg,1,"Zorbex, Inc."\nperson,2,Åsa Quill\nwork,3,Blue Tuesday\n',
    ],
)
def test_lists_read_as_spreadsheets_save_them(tmp_path, content):
    assert read(tmp_path, content) == NAMES


def test_four_columns_read_alike_plain_gzipped_and_resaved(tmp_path):
    expected = [Name('"Odd Al" Quill', "person", "mine", 6), Name("Fizz", "topic:food", "mine", 0)]
    resaved = CATALOGUE.replace("\t", ",").replace('"Odd Al" Quill', '"""Odd Al"" Quill"')
    assert read(tmp_path, CATALOGUE) == expected
    assert read(tmp_path, "\ufeff" + CATALOGUE.replace("\n", "\r\n")) == expected
    assert read(tmp_path, gzip.compress(CATALOGUE.encode()), "names.tsv.gz") == expected
    assert read(tmp_path, resaved) == expected


def test_another_encoding_must_be_named(tmp_path):
    content = "Åsa Quill,PER".encode("cp1252")
    with pytest.raises(DataError, match=r"line 1.*--encoding"):
        read(tmp_path, content)
    assert read(tmp_path, content, encoding="cp1252") == [NAMES[1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no names"),
        ("name,label\n", "holds no names"),
        ("Fizz,ORG\nBuzz\n", "line 2: 'Buzz' has no kind"),
        ("Fizz,ORG\nBuzz,\n", "line 2: 'Buzz' has no kind"),
        ("Fizz,ORG\nZorbex, Inc.,ORG\n", "line 2: 'Zorbex' has the kind 'Inc.'"),
        ("Fizz,ORG\n,ORG\n", "line 2: The name is blank"),
        (CATALOGUE + "Buzz\torg\tmine\t11\n", "line 4: 'Buzz' has the fame '11'"),
        (CATALOGUE + "Buzz\torg\tmine\t1\tmore\n", "line 4: There are 5 columns"),
    ],
)
def test_a_fault_names_its_line_and_cause(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("content", [b"Fizz,ORG", gzip.compress(CATALOGUE.encode())[:-12]])
def test_a_broken_gzip_file_is_refused(tmp_path, content):
    with pytest.raises(DataError, match="not a whole gzip file"):
        read(tmp_path, content, "names.tsv.gz")


def test_a_lexicon_is_replaced_whole_and_its_neighbours_are_left(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    save_lexicon(Lexicon.empty(), tmp_path)
    save_lexicon(add_names(Lexicon.empty(), NAMES), tmp_path)
    assert facets(load_lexicon(tmp_path), "asa", "quill") == [facet_bit("person", "", 10)]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lexicon.npz", "notes.txt"]


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-30], lambda b: b"", lambda b: b.replace(b"<u4", b"<i4")]
)
def test_a_damaged_lexicon_is_refused(tmp_path, damage):
    save_lexicon(add_names(Lexicon.empty(), NAMES), tmp_path)
    path = tmp_path / "lexicon.npz"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(DataError, match="qner data lexicon"):
        load_lexicon(tmp_path)


def test_a_newer_lexicon_is_refused(tmp_path):
    np.savez(tmp_path / "lexicon.npz", format=2)
    with pytest.raises(DataError, match="format 2"):
        load_lexicon(tmp_path)


def test_the_command_adds_to_the_shipped_lexicon_unless_told_not_to(run, tmp_path):
    (tmp_path / "names.csv").write_text("Zorbex,ORG\n")
    for out, options in ("added", ["--base", "fast"]), ("alone", ["--no-base"]):
        result = run("data", "lexicon", tmp_path / "names.csv", "--out", tmp_path / out, *options)
        assert " 1 of them new" in result.output
        lexicon = load_lexicon(tmp_path / out)
        assert facets(lexicon, "zorbex") == [facet_bit("org", "", 10)]
        assert bool(facets(lexicon, "paris")) == (out == "added")
