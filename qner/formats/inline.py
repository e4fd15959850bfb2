"""The paper's format: a question a line, with tags around the names. It is not real XML."""

import re
from collections.abc import Iterator

from qner.entities import Example, Span
from qner.errors import DataError
from qner.formats.rows import Row, is_label, our_label
from qner.formats.text import Fault, check_one_line, lines

_TAG = re.compile(r"< ?(/?) ?([^\W\d][\w-]{0,39}) ?>")
_REAL_XML = re.compile(r"\s*+(?:<\?xml|<!DOCTYPE|</?[\w:-]++>\s*+$)")


def has_tags(line: str) -> bool:
    return any(is_label(tag[2]) for tag in _TAG.finditer(line))


def read(text: str) -> Iterator[Row]:
    for number, line in lines(text):
        row = _line_to_row(number, line)
        if _REAL_XML.match(line):
            raise Fault(
                number,
                "This is the header or root of an XML document. Give only questions, one a line, "
                "such as: Who is <PER>Ada Lovelace</PER>?",
            )
        yield row


def write(example: Example) -> str:
    text, done = example.text, 0
    check_one_line(text)
    parts: list[str] = []
    for start, end, label in example.spans:
        parts += text[done:start], f"<{label}>", text[start:end], f"</{label}>"
        done = end
    if "<" in text and (_tags(text) or _REAL_XML.match(text)):
        raise DataError("it holds markup that would be read as a tag")
    return "".join(parts) + text[done:] + "\n"


def _tags(line: str) -> list[re.Match[str]]:
    """A name that is no known label makes a tag only in a pair, so a lone <div> is text."""
    found = list(_TAG.finditer(line))
    opened, closed = ({t[2].lower() for t in found if t[1] == slash} for slash in ("", "/"))
    paired = opened & closed
    return [tag for tag in found if is_label(tag[2]) or tag[2].lower() in paired]


def _line_to_row(number: int, line: str) -> Row:
    parts, spans, done, length = [], [], 0, 0
    opening, start = None, 0
    for tag in _tags(line) if "<" in line else ():
        parts.append(line[done : tag.start()])
        length, done = length + len(parts[-1]), tag.end()
        if not tag[1] and opening:
            raise Fault(
                number,
                f"{tag[0]} is nested in {opening[0]}, or that is unclosed. "
                f"Close it first, with </{opening[2]}>.",
            )
        if not tag[1]:
            opening, start = tag, length
        elif not opening:
            raise Fault(number, f"{tag[0]} closes nothing. Put <{tag[2]}> before the name.")
        elif _kind(tag) != _kind(opening):
            raise Fault(number, f"{opening[0]} is closed by {tag[0]}. Make the two agree.")
        else:
            spans.append(Span(start, length, opening[2]))
            opening = None
    if opening:
        raise Fault(number, f"{opening[0]} is unclosed. Put </{opening[2]}> after the name.")
    return Row(number, "".join(parts) + line[done:], spans)


def _kind(tag: re.Match[str]) -> str:
    return our_label(tag[2]) or tag[2].lower()
