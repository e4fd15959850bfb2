"""The one reader and writer of labelled examples, questions and names."""

from qner.formats.examples import (
    FORMATS,
    Reading,
    TooManyExamplesError,
    parse_examples,
    read_examples,
    rows_to_examples,
    write_example,
    write_examples,
)
from qner.formats.names import parse_names, read_names
from qner.formats.text import read_questions

__all__ = [
    "FORMATS",
    "Reading",
    "TooManyExamplesError",
    "parse_examples",
    "parse_names",
    "read_examples",
    "read_names",
    "read_questions",
    "rows_to_examples",
    "write_example",
    "write_examples",
]
