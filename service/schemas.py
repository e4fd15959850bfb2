"""What a request may say. A test holds openapi.yaml to these schemas."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, ClassVar, cast

from marshmallow import Schema, ValidationError, fields
from marshmallow.validate import Length, OneOf, Range

from qner.entities import LABELS
from qner.errors import DataError
from qner.formats import FORMATS
from qner.names import Names
from qner.offsets import UNITS
from qner.service.problems import Problem
from qner.service.settings import Settings

_FAULTS_SHOWN = 5
_BETWEEN = "Must be from {min} to {max}."


class Fault(str):
    """A message that has a problem code more telling than `invalid_field`."""

    code: str

    def __new__(cls, code: str, message: str) -> "Fault":
        fault = super().__new__(cls, message)
        fault.code = code
        return fault

    def format(self, *args: object, **kwargs: object) -> "Fault":
        return self


_REQUIRED: dict[str, Any] = {"required": Fault("missing_field", "Is required. Add it.")}


class Text(fields.String):
    default_error_messages: ClassVar = {"invalid": "Must be a string.", **_REQUIRED}  # type: ignore[misc]


class Question(Text):
    def __init__(self, limit: int) -> None:
        super().__init__(required=True)
        self.limit = limit

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        if not isinstance(value, str):
            raise self.make_error("invalid")
        if len(value) > self.limit:
            message = f"Has {len(value):,} characters. Send at most {self.limit:,}."
            raise ValidationError(Fault("question_too_long", message))
        if not value or value.isspace():
            raise ValidationError(Fault("blank_question", "Is blank. Send a question."))
        return value


class Number(fields.Float):
    """A JSON number, and not a string that spells one."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> float:
        if isinstance(value, str):
            raise self.make_error("invalid")
        return super()._deserialize(value, *args, **kwargs)


class Items(fields.Field):
    """A list that is measured before anything in it is looked at."""

    def __init__(self, limit: int, item: fields.Field | None = None, **options: Any) -> None:
        super().__init__(error_messages=_REQUIRED, **options)
        self.limit, self.item = limit, item

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(value, list):
            raise ValidationError("Must be a list.")
        if len(value) > self.limit:
            message = f"Has {len(value):,} items. Send at most {self.limit:,}."
            raise ValidationError(Fault("too_many_items", message))
        return fields.List(self.item).deserialize(value) if self.item else value


class NameList(Items):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Names:
        try:
            return Names((name["text"], name["label"]) for name in super()._deserialize(value))
        except DataError as error:
            raise ValidationError(str(error)) from error


class Request(Schema):
    error_messages: ClassVar = {"type": "Must be a JSON object."}  # type: ignore[misc]

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        known = f"Is not a known field. Use: {', '.join(self.fields)}."
        self.error_messages["unknown"] = Fault("unknown_field", known)
        self._required = {name for name, field in self.fields.items() if field.required}

    def read(self, data: Any, query: Iterable[tuple[str, str]] = ()) -> dict[str, Any]:
        """Validate a body together with the query string, or raise a `Problem`."""
        if query and isinstance(data, dict):
            data = self._add_query(data, query)
        try:
            # `load` visits every field, which costs more than asking just those that came.
            if isinstance(data, dict) and self._required <= data.keys() <= self.fields.keys():
                return {name: self._read_field(name, value) for name, value in data.items()}
            return self.load(data)
        except ValidationError as error:
            raise messages_to_problem(error.messages) from None

    def handle_error(self, error: ValidationError, *args: Any, **kwargs: Any) -> None:
        """`load` would raise an error that its own frame holds: a cycle that keeps the body."""
        raise ValidationError(error.messages)

    def _read_field(self, name: str, value: Any) -> Any:
        try:
            return self.fields[name].deserialize(value)
        except ValidationError as error:
            raise ValidationError({name: error.messages}) from None

    def _add_query(self, body: dict[str, Any], query: Iterable[tuple[str, str]]) -> dict[str, Any]:
        data = dict(body)
        for name, text in query:
            field = self.fields.get(name)
            value: Any = text
            if name == "labels" and name not in body:
                value = data.pop(name, []) + (text.split(",") if text else [])
            elif isinstance(field, fields.Number):
                with suppress(ValueError):
                    value = field.num_type(text)
            if name in data:
                raise messages_to_problem({name: ["Is given twice. Give it once."]})
            data[name] = value
        return data


def _choice(choices: Iterable[str], **options: Any) -> Text:
    return Text(validate=OneOf(choices, error="Must be one of: {choices}."), **options)


def _model() -> Text:
    return Text(validate=Length(min=1, error="Is empty. Give a name or name@version."))


class Name(Request):
    text = Text(required=True)
    label = _choice(LABELS, required=True, allow_none=True)


def evaluation_schema(settings: Settings) -> Request:
    """The examples themselves are checked by `qner.formats`, as they are in a file."""
    return _schema(
        examples=Items(settings.max_examples),
        offsets=_choice(UNITS),
        model=_model(),
        format=_choice(FORMATS),
        alpha=Number(validate=Range(0, 1000, error=_BETWEEN)),
        max_errors=fields.Integer(strict=True, validate=Range(0, 1_000_000, error=_BETWEEN)),
    )


def tag_schema(settings: Settings) -> Request:
    return _with_options(settings, text=Question(settings.max_characters))


def batch_schema(settings: Settings) -> Request:
    """Each text is checked later, by itself, since a bad one must not fail the rest."""
    return _with_options(settings, texts=Items(settings.max_items, required=True))


def _with_options(settings: Settings, **own: fields.Field) -> Request:
    return _schema(
        **own,
        model=_model(),
        min_score=Number(validate=Range(0, 1, error=_BETWEEN)),
        labels=Items(settings.max_items, _choice(LABELS)),
        offsets=_choice(UNITS),
        names=NameList(settings.max_items, fields.Nested(Name())),
    )


def _schema(**declared: fields.Field) -> Request:
    return cast(Request, Request.from_dict(declared)())


def messages_to_problem(messages: Any, field: str = "") -> Problem:
    faults = list(islice(_flatten(messages, field), _FAULTS_SHOWN))
    # A misspelt field is also a missing one, and the misspelling is the cause.
    faults.sort(key=lambda fault: getattr(fault[1], "code", "") != "unknown_field")
    detail = " ".join(f"{path or 'The body'}: {message}" for path, message in faults)
    return Problem(getattr(faults[0][1], "code", "invalid_field"), detail)


def _flatten(messages: Any, path: str) -> Iterator[tuple[str, str]]:
    if not isinstance(messages, dict):
        yield path, messages[0]
        return
    for key, inner in messages.items():
        step = f"[{key}]" if isinstance(key, int) else "" if key == "_schema" else f".{key[:64]}"
        yield from _flatten(inner, (path + step).removeprefix("."))
