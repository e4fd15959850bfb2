"""Files of names: a name and its label a line, as a spreadsheet saves them, or JSON."""

import csv
import io
import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from qner.formats.documents import is_json, values
from qner.formats.rows import our_label
from qner.formats.text import Fault, decode, lines, naming, opened, quote

#: A name, and its label. `None` means "never an entity".
Name = tuple[str, str | None]

_NEVER = ("", "null", "none")
_NAME_HEADS = ("name", "names", "text", "entity")
_LABEL_HEADS = ("label", "labels", "type", "kind", "tag", "category")
_HEAD = 20  # The rows from which the separator and the header are told.
_EXCEL_HINT = re.compile(r"\Asep=.$", re.MULTILINE)


def read_names(path: str | os.PathLike[str], *, encoding: str | None = None) -> list[Name]:
    with opened(path) as file:
        return parse_names(file.read(), source=str(path), encoding=encoding)


def parse_names(data: bytes, *, source: str, encoding: str | None = None) -> list[Name]:
    with naming(source):
        text = decode(data, encoding)
        return list(_from_json(text) if is_json(text) else _from_table(_EXCEL_HINT.sub("", text)))


def _from_json(text: str) -> Iterator[Name]:
    for place, value in values(text):
        names = value.get("names") if isinstance(value, dict) else None
        for item in names if isinstance(names, list) else [value]:
            if not (isinstance(item, dict) and "text" in item and "label" in item):
                raise Fault(place, 'Give each name as {"text": "zorbex", "label": "ORG"}.')
            yield _name(place, item["text"], item["label"])


def _from_table(text: str) -> Iterator[Name]:
    rows = list(_rows(text, _separator(text)))
    first, name, label = _header(rows)
    for number, cells in rows[first:]:
        if cells[0].startswith("#") and len(cells) == 1:
            continue
        if len(cells) <= max(name, label):
            raise Fault(
                number,
                f"{quote(cells[0])} has no label. After a tab, comma or semicolon, give PER, LOC, "
                'ORG, or none for "never an entity".',
            )
        if not first and not cells[label] and any(map(our_label, cells[label:])):
            raise Fault(number, f"{quote(cells[0])} has its label in the wrong column. Move it.")
        yield _name(number, cells[name], cells[label])


def _separator(text: str) -> str:
    """Names hold commas too, so take the separator that stands beside the most labels."""
    head = [line for _, line in islice(lines(text), _HEAD)]

    def merit(separator: str) -> tuple[int, int]:
        rows = [[cell.strip(' "').lower() for cell in line.split(separator, 32)] for line in head]
        rows = [row for row in rows if len(row) > 1]
        return sum(any(our_label(c) or c in _NEVER for c in row) for row in rows), len(rows)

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


def _name(place: int | str, text: Any, spelling: Any) -> Name:
    if not isinstance(text, str) or not text.strip():
        raise Fault(place, f"The name is {quote(text)}. Give at least one word.")
    if spelling is None or (isinstance(spelling, str) and spelling.lower() in _NEVER):
        return text, None
    if isinstance(spelling, str) and (label := our_label(spelling)):
        return text, label
    raise Fault(
        place,
        f"{quote(text)} has the label {quote(spelling)}. Use PER, LOC, ORG, or none for "
        '"never an entity", and quote a name that holds the separator.',
    )
