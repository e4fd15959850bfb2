"""Examples in JSON, as this service, doccano, Prodigy and Label Studio write them."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from qner.entities import Example, Span
from qner.formats.documents import values
from qner.formats.rows import Row, Skipped
from qner.formats.text import Fault, quote, where
from qner.offsets import UNITS, positions

WHOLE = "at the top"  # The place of a value that has no line and no siblings.
_SHAPE = '{"text": "who is Ada?", "entities": [{"start": 7, "end": 10, "label": "PER"}]}'
_SPAN_KEYS = ("entities", "spans", "label", "labels")


def read(text: str) -> Iterator[Row | Skipped]:
    return read_values(values(text))


def read_values(placed: Iterable[tuple[int | str, Any]]) -> Iterator[Row | Skipped]:
    for place, value in placed:
        is_wrapper = isinstance(value, dict) and "text" not in value
        key = next((key for key in ("examples", "results") if is_wrapper and key in value), None)
        if key is None:
            yield _row(place, value, "codepoint")
            continue
        unit = value.get("offsets", "codepoint")
        outer = "" if place == WHOLE else f"{where(place)}, "
        for i, item in enumerate(_list(place, value, key)):
            yield _row(f"{outer}{key}[{i}]", item, unit)


def write(example: Example) -> str:
    text, spans = example
    entities = [
        {"text": text[start:end], "label": label, "start": start, "end": end}
        for start, end, label in spans
    ]
    return orjson.dumps({"text": text, "entities": entities}).decode() + "\n"


def _row(place: int | str, row: Any, unit: Any) -> Row | Skipped:
    if not isinstance(row, dict):
        raise Fault(place, f"An example is {quote(row)}. Give an object such as {_SHAPE}.")
    if row.get("answer") in ("reject", "ignore") and ("spans" in row or "entities" not in row):
        return Skipped(f"answered {row['answer']}")
    if "error" in row and "text" not in row:
        return Skipped("an error in a batch")
    if isinstance(row.get("data"), dict) and "text" not in row:
        return _task(place, row)
    text = row.get("text", row.get("data"))
    if not isinstance(text, str):
        raise Fault(place, f'"text" is missing or is not a string. An example is {_SHAPE}.')
    keys = [key for key in _SPAN_KEYS if key in row]
    if keys[:1] != ["entities"]:
        # Beside another tool's spans, "label" may be the class of the whole question.
        keys = [key for key in keys if isinstance(row[key], list) and row[key]] or keys
    # Prodigy and Label Studio leave the spans out of a row that was seen and has none.
    if not keys and not (row.get("answer") == "accept" or "annotation_id" in row):
        raise Fault(
            place, '"entities" is missing. Label the example, or give "entities": [] for none.'
        )
    marks = _list(place, row, keys[0]) if keys else []
    return Row(place, text, _spans(place, text, marks, row.get("offsets", unit)))


def _task(place: int | str, task: dict[str, Any]) -> Row | Skipped:
    """A Label Studio task. Its predictions are a model's, and so are not read."""
    texts = [value for value in task["data"].values() if isinstance(value, str)]
    text = task["data"].get("text", texts[0] if len(texts) == 1 else None)
    if not isinstance(text, str):
        raise Fault(place, 'It is unclear which field of "data" is the question. Name it "text".')
    key = "completions" if "completions" in task else "annotations"
    done = _objects(place, task, key) if key in task else []
    done = [annotation for annotation in done if not annotation.get("was_cancelled")]
    versions = set()
    for annotation in [a for a in done if a.get("ground_truth")] or done:
        results = _objects(place, annotation, "result")
        marks = [r.get("value") for r in results if r.get("type", "labels") == "labels"]
        versions.add(tuple(sorted(_spans(place, text, marks, "codepoint"))))
    if len(versions) > 1:
        raise Fault(place, "The task's annotations disagree. Keep one, or mark the ground truth.")
    return Row(place, text, versions.pop()) if versions else Skipped("not annotated")


def _list(place: int | str, parent: dict[str, Any], key: str) -> list[Any]:
    if not isinstance(value := parent.get(key), list):
        raise Fault(place, f'"{key}" is {quote(value)}. Give a list. An example is {_SHAPE}.')
    return value


def _objects(place: int | str, parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    if not all(isinstance(item, dict) for item in _list(place, parent, key)):
        raise Fault(place, f'"{key}" must hold objects. Export the project as JSON.')
    return parent[key]


def _spans(place: int | str, text: str, marks: Sequence[Any], unit: Any) -> list[Span]:
    if unit not in UNITS:
        raise Fault(place, f'"offsets" is {quote(unit)}. Use one of: {", ".join(UNITS)}.')
    at = positions(text, unit) if marks else ()
    return [_span(place, text, mark, at) for mark in marks]


def _span(place: int | str, text: str, mark: Any, at: Sequence[int]) -> Span:
    if isinstance(mark, list) and len(mark) == 3:
        mark = dict(zip(("start", "end", "label"), mark, strict=True))
    if not isinstance(mark, dict):
        raise Fault(place, f"A span is {quote(mark)}. Give its start, end and label: {_SHAPE}.")
    start, end = _offset(place, mark, "start"), _offset(place, mark, "end")
    label = mark.get("label", mark.get("labels"))
    if isinstance(label, list) and len(label) == 1:
        label = label[0]
    span = f"The span from {quote(start)} to {quote(end)}"
    if not isinstance(label, str):
        raise Fault(place, f'{span} has {quote(label)} for its "label". Give PER, LOC or ORG.')
    if not 0 <= start < end <= at[-1]:
        raise Fault(
            place, f"{span} is out of range. Give 0 <= start < end <= {at[-1]}, the text's length."
        )
    first, stop = (start, end) if isinstance(at, range) else _code_points(at, start, end)
    if (at[first], at[stop]) != (start, end):
        raise Fault(place, f'{span} cuts a character in two. Check the unit that "offsets" names.')
    name = mark.get("text")
    if name is not None and name != text[first:stop]:
        raise Fault(
            place,
            f"{span} covers {quote(text[first:stop])}, which differs from its text, {quote(name)}. "
            'Mend the offsets or, if they count utf16 or utf8 units, say so in "offsets".',
        )
    return Span(first, stop, label)


def _code_points(at: Sequence[int], start: int, end: int) -> tuple[int, int]:
    return bisect_left(at, start), bisect_left(at, end)


def _offset(place: int | str, mark: dict[str, Any], key: str) -> int:
    value = mark.get(key, mark.get(f"{key}_offset"))
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise Fault(place, f'A span has {quote(value)} for its "{key}". Give a whole number.')
