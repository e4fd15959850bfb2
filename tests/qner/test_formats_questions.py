import io

import pytest

from qner.errors import DataError
from qner.formats import read_questions


class Trickle(io.BytesIO):
    def read1(self, size):
        return self.read(1)


@pytest.mark.parametrize("stream", [io.BytesIO, Trickle])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_lines_are_whole_however_the_bytes_arrive(stream, encoding):
    data = "\ufeffWho is Zoë?\r\n \r\n 😀\u2028b\rLast".encode(encoding)
    questions = read_questions(stream(data), encoding=encoding)
    assert list(questions) == ["Who is Zoë?", " 😀\u2028b", "Last"]


def test_a_long_file_is_read_as_it_is_needed():
    stream = io.BytesIO(b"Who?\n" * 100_000)
    assert next(read_questions(stream)) == "Who?"
    assert stream.tell() < 100_000


def test_a_bad_byte_is_placed_and_the_lines_before_it_arrive(tmp_path):
    (path := tmp_path / "questions.txt").write_bytes(b"Who?\r\n" * 30_000 + b"Zo\xeb?")
    taken = []
    with pytest.raises(DataError, match=r"questions\.txt, line 30001: "):
        taken.extend(read_questions(path))
    assert len(taken) == 30_000
