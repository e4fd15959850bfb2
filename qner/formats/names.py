"""Files of names: a name and its label a line, as a spreadsheet saves them, or JSON."""

import os
from collections.abc import Iterator
from typing import Any

from qner.formats.documents import is_json, values
from qner.formats.rows import our_label
from qner.formats.sheets import NEVER, text_to_sheet
from qner.formats.text import Fault, decode, naming, opened, quote

#: A name, and its label. `None` means "never an entity".
Name = tuple[str, str | None]


def read_names(path: str | os.PathLike[str], *, encoding: str | None = None) -> list[Name]:
    with opened(path) as file:
        return parse_names(file.read(), source=str(path), encoding=encoding)


def parse_names(data: bytes, *, source: str, encoding: str | None = None) -> list[Name]:
    with naming(source):
        text = decode(data, encoding)
        return list(_from_json(text) if is_json(text) else _from_table(text))


def _from_json(text: str) -> Iterator[Name]:
    for place, value in values(text):
        names = value.get("names") if isinstance(value, dict) else None
        for item in names if isinstance(names, list) else [value]:
            if not (isinstance(item, dict) and "text" in item and "label" in item):
                raise Fault(place, 'Give each name as {"text": "zorbex", "label": "ORG"}.')
            yield _name(place, item["text"], item["label"])


def _from_table(text: str) -> Iterator[Name]:
    heads, name, label, rows = text_to_sheet(text)
    for number, cells in rows:
        if len(cells) <= max(name, label):
            raise Fault(
                number,
                f"{quote(cells[0])} has no label. After a tab, comma or semicolon, give PER, LOC, "
                'ORG, or none for "never an entity".',
            )
        if not heads and not cells[label] and any(map(our_label, cells[label:])):
            raise Fault(number, f"{quote(cells[0])} has its label in the wrong column. Move it.")
        yield _name(number, cells[name], cells[label])


def _name(place: int | str, text: Any, spelling: Any) -> Name:
    if not isinstance(text, str) or not text.strip():
        raise Fault(place, f"The name is {quote(text)}. Give at least one word.")
    if spelling is None or (isinstance(spelling, str) and spelling.lower() in NEVER):
        return text, None
    if isinstance(spelling, str) and (label := our_label(spelling)):
        return text, label
    raise Fault(
        place,
        f"{quote(text)} has the label {quote(spelling)}. Use PER, LOC, ORG, or none for "
        '"never an entity", and quote a name that holds the separator.',
    )
