"""The JSON values in a text, each with its line: JSON Lines, or indented documents."""

import json
import re
from collections.abc import Iterator
from typing import Any

from qner.formats.text import Fault

# Unlike orjson, this decoder says where a value ends, and so on which line the next begins.
_decode = json.JSONDecoder().raw_decode
_OPENING = re.compile(r"""\s*+(?:\{\s*+(?:["'}]|$)|\[\s*+(?:[\[{"\]]|$))""")
_VALUE = re.compile(r"\S")
_ITEM = re.compile(r"[^\s,]")


def is_json(text: str) -> bool:
    """A question may begin with a bracket too, as in "[urgent] who is..."."""
    return bool(_OPENING.match(text))


def values(text: str) -> Iterator[tuple[int | str, Any]]:
    """Each value and its place. An array gives its items."""
    line, counted, end = 1, 0, 0
    while found := _VALUE.search(text, end):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        value, end = _value(text, start, line)
        if not isinstance(value, list):
            yield line, value
            continue
        after = start + 1
        for number, item in enumerate(value, 1):
            start = next(_ITEM.finditer(text, after)).start()
            line, counted = line + text.count("\n", counted, start), start
            after = _value(text, start, line)[1]
            yield f"line {line}, item {number}", item


def _value(text: str, start: int, line: int) -> tuple[Any, int]:
    try:
        return _decode(text, start)
    except json.JSONDecodeError as error:
        # A row that is cut short is only found wanting where the next one begins.
        place = f"line {error.lineno}, column {error.colno}"
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise Fault(line, f"The JSON that begins here is not valid. {cause} at {place}.") from None
    except (RecursionError, ValueError):
        raise Fault(line, "The JSON is nested too deeply, or has too long a number.") from None
