"""A table of names and labels, as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from qner.formats.rows import our_label
from qner.formats.text import Fault, lines

#: The labels that mean "never an entity".
NEVER = ("", "null", "none")
_NAME_HEADS = ("name", "names", "text", "entity")
_LABEL_HEADS = ("label", "labels", "type", "kind", "tag", "category")
_HEAD = 20  # The rows from which the separator and the header are told.
_EXCEL_HINT = re.compile(r"\Asep=.$", re.MULTILINE)


class Sheet(NamedTuple):
    """The header's cells if there is one, the columns of names and labels, and numbered rows."""

    heads: list[str]
    name: int
    label: int
    rows: list[tuple[int, list[str]]]


def text_to_sheet(text: str) -> Sheet:
    text = _EXCEL_HINT.sub("", text)
    rows = list(_rows(text, _separator(text)))
    first, name, label = _header(rows)
    heads = [cell.lower() for cell in rows[first - 1][1]] if first else []
    body = [(n, cells) for n, cells in rows[first:] if len(cells) > 1 or cells[0][:1] != "#"]
    return Sheet(heads, name, label, body)


def _separator(text: str) -> str:
    """Names hold commas too, so take the separator that stands beside the most labels."""
    head = [line for _, line in islice(lines(text), _HEAD)]

    def merit(separator: str) -> tuple[int, int]:
        rows = [[cell.strip(' "').lower() for cell in line.split(separator, 32)] for line in head]
        rows = [row for row in rows if len(row) > 1]
        return sum(any(our_label(c) or c in NEVER for c in row) for row in rows), len(rows)

    return max("\t;,", key=merit)


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise Fault(
            number, f'The row cannot be read ({error}). Quote a name as "The ""Best"" Co".'
        ) from None


def _header(rows: list[tuple[int, list[str]]]) -> tuple[int, int, int]:
    """The first row of names, the names' column and the labels'. A title may stand on top."""
    for i, (_, cells) in enumerate(rows[:_HEAD]):
        heads = [cell.lower() for cell in cells]
        label = next((heads.index(head) for head in _LABEL_HEADS if head in heads), None)
        if label is not None and len(heads) > 1 and not any(map(our_label, heads[1:])):
            name = next((heads.index(h) for h in _NAME_HEADS if h in heads), int(label == 0))
            return i + 1, name, label
        if any(map(our_label, cells[1:])):
            break
    return 0, 0, 1
