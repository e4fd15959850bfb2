"""Bytes to numbered lines, and errors that say where they are."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from qner.errors import DataError

#: A line that is not blank, with its number.
Line = tuple[int, str]

_BLOCK = 1 << 16
_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)
# Bytes that cannot be decoded become surrogates, so that the error can name their line.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_NOT_ONE_LINE = re.compile("[\n\r\0]|^\ufeff")
# Python offers these as text encodings, but no file is saved in them.
_ESCAPES = {"idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape"}


class Fault(DataError):
    """A fault at a place in a file whose name is not known yet. `naming` adds the name."""

    def __init__(self, place: int | str, cause: str) -> None:
        super().__init__(f"{where(place)}: {cause}")


def where(place: int | str) -> str:
    return f"line {place}" if isinstance(place, int) else place


@contextmanager
def naming(source: str) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise DataError(f"{source}, {fault}") from None


def quote(value: Any) -> str:
    """A user's value for a message: short, and free of control codes."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    shown = "null" if value is None else repr(value[:60] if isinstance(value, str) else value)
    return shown if len(shown) < 60 else f"{shown[:56]}..."


def read_questions(
    file: str | os.PathLike[str] | IO[bytes], *, encoding: str | None = None
) -> Iterator[str]:
    """The lines of a file or a binary stream, less the blank ones, in constant memory."""
    if isinstance(file, str | os.PathLike):
        with opened(file) as stream:
            yield from read_questions(stream, encoding=encoding)
        return
    with naming(str(getattr(file, "name", "The input"))):
        for first, block in blocks(file, encoding):
            yield from (line for _, line in lines(block, first))


def opened(path: str | os.PathLike[str]) -> IO[bytes]:
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from error


def decode(data: bytes, encoding: str | None) -> str:
    return "".join(block for _, block in blocks(io.BytesIO(data), encoding))


def blocks(stream: IO[bytes], encoding: str | None) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, each with its first line's number. None waits for more to arrive."""
    encoding = encoding or "utf-8"
    decoder, read = _decoder(encoding), getattr(stream, "read1", stream.read)
    number, begun, more = 1, [""], True
    while more:
        more = bool(data := read(_BLOCK))
        try:
            text = decoder.decode(data, final=not more)
        except UnicodeError:
            raise _undecodable(f"line {number} or after", encoding) from None
        cut = text.rfind("\n") + 1 if more else len(text)
        if more and not cut:
            begun.append(text)
            continue
        block, begun = "".join([*begun, text[:cut]]), [text[cut:]]
        # Files joined with `cat` keep their byte-order marks.
        block = block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
        if bad := _NOT_TEXT.search(block):
            yield number, block[: block.rfind("\n", 0, bad.start()) + 1]
            line = number + block.count("\n", 0, bad.start())
            raise _undecodable(line, encoding, " (it holds a NUL)" if bad[0] == "\0" else "")
        yield number, block
        number += block.count("\n")


def lines(text: str, first: int = 1) -> Iterator[Line]:
    number, done = first, 0
    for match in _LINE.finditer(text):
        number, done = number + text.count("\n", done, match.start()), match.end()
        yield number, match[0]


def check_one_line(text: str) -> None:
    if bad := _NOT_ONE_LINE.search(text):
        raise DataError(f"it holds {bad[0]!r}, which a line of text cannot")
    if not text.strip():
        raise DataError("it is blank")


def _decoder(encoding: str) -> io.IncrementalNewlineDecoder:
    try:
        if codecs.lookup(encoding).name in _ESCAPES:
            raise LookupError(encoding)
        "a".encode(encoding)  # This refuses codecs such as zlib and base64.
    except (LookupError, ValueError):
        raise DataError(
            f"{quote(encoding)} is not a text encoding. Give one such as utf-8, cp1252 or utf-16."
        ) from None
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    return io.IncrementalNewlineDecoder(decoder, translate=True)


def _undecodable(place: int | str, encoding: str, sign: str = "") -> Fault:
    return Fault(
        place,
        f"This is not {encoding[:40]} text{sign}. Save it as plain text in UTF-8, or name its "
        "encoding, such as cp1252 or utf-16, with --encoding (over HTTP, with charset).",
    )
