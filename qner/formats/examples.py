"""Tell a file's format, and read or write its examples."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from qner.entities import Example
from qner.errors import DataError
from qner.formats import conll, inline, jsonl
from qner.formats.documents import is_json
from qner.formats.rows import Row, Skipped, row_to_example
from qner.formats.text import decode, lines, naming, opened, quote, where

_MODULES = {"jsonl": jsonl, "xml": inline, "conll": conll}
FORMATS = tuple(_MODULES)
_HEAD = 200  # The lines from which the format is told.


class TooManyExamplesError(DataError):
    """A file has more examples than its reader's limit."""


@dataclass
class Reading:
    examples: list[Example]
    format: str
    #: The spans that were left out, by their labels, such as MISC.
    dropped: Counter[str] = field(default_factory=Counter)
    #: The index of the first example of each document. It is empty if the file marks none.
    documents: list[int] = field(default_factory=list)
    #: The rows that the file itself marks as rejected or not labelled, by the reason.
    skipped: Counter[str] = field(default_factory=Counter)
    #: Where each example stands in the file, such as "line 12".
    places: list[str] = field(default_factory=list, compare=False)


def read_examples(
    path: str | os.PathLike[str], *, format: str | None = None, encoding: str | None = None
) -> Reading:
    with opened(path) as file:
        return parse_examples(file.read(), source=str(path), format=format, encoding=encoding)


def parse_examples(
    data: bytes,
    *,
    source: str,
    format: str | None = None,
    encoding: str | None = None,
    limit: int | None = None,
) -> Reading:
    """All the examples of a file, or a `DataError` that names `source`, the line and the cause."""
    with naming(source):
        text = decode(data, encoding)
        guess = guess_format(text)
        chosen = format or guess or "xml"
        reading = _collect(_module(chosen).read(text), source, chosen, limit)
    is_tagged = reading.dropped or any(example.spans for example in reading.examples)
    if reading.format == "xml" and not is_tagged:
        if guess:
            raise DataError(
                f"{source} has no inline tags, and looks like {guess}. Read it as that."
            )
        if not format:
            raise DataError(
                f"{source} has no labels: it is not JSON, nor CoNLL (a token, a tab or space, and "
                "a tag), and has no inline tag such as <PER>Ada</PER>. If none of its lines has an "
                "entity, say so with --format xml (over HTTP, with ?format=xml)."
            )
    return reading


def rows_to_examples(
    rows: Iterable[Any] | Mapping[str, Any], *, source: str, limit: int | None = None
) -> Reading:
    """As `parse_examples`, for JSON that is already parsed: a list of rows, or one object."""
    items = ((f"item {number}", row) for number, row in enumerate(rows, 1))
    placed = [(jsonl.WHOLE, rows)] if isinstance(rows, Mapping) else items
    with naming(source):
        return _collect(jsonl.read_values(placed), source, "jsonl", limit)


def write_examples(examples: Iterable[Example], format: str) -> Iterator[str]:
    """The text of each example, with its line ends. One that would not read back is refused."""
    return (write_example(example, format) for example in examples)


def write_example(example: Example, format: str) -> str:
    write = _module(format).write
    try:
        return write(example)
    except DataError as error:
        raise DataError(
            f"{quote(example.text)} cannot be written as {format}: {error}. Use jsonl."
        ) from None


def _module(format: str) -> Any:
    if format not in _MODULES:
        raise DataError(f"{quote(format)} is not a format. Use one of: {', '.join(FORMATS)}.")
    return _MODULES[format]


def guess_format(text: str) -> str | None:
    """The format that the first lines show, or `None` if they are plain text."""
    if is_json(text):
        return "jsonl"
    head = list(islice(lines(text), _HEAD))
    if any(inline.has_tags(line) for _, line in head if not line.startswith("#")):
        return "xml"
    if conll.has_columns(head):
        return "conll"
    # JSON under a comment or a title gets the JSON reader's error, which names that line.
    return "jsonl" if any(is_json(line) for _, line in head[:5]) else None


def _collect(rows: Iterable[Row | Skipped], source: str, format: str, limit: int | None) -> Reading:
    reading = Reading([], format)
    for count, row in enumerate(rows):
        if count == limit:
            raise TooManyExamplesError(
                f"{source} has more than {limit:,} examples. Split it, or use `qner evaluate`."
            )
        if isinstance(row, Skipped):
            reading.skipped[row.reason] += 1
            continue
        if row.opens_document:
            reading.documents.append(len(reading.examples))
        reading.examples.append(row_to_example(row, reading.dropped))
        reading.places.append(where(row.place))
    if not reading.examples:
        why = f" (skipped: {', '.join(reading.skipped)})" if reading.skipped else ""
        raise DataError(f"{source} has no examples{why}. Give at least one labelled question.")
    if reading.documents and reading.documents[0]:
        reading.documents.insert(0, 0)
    return reading
