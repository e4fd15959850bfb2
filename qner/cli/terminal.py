"""Show users' text in a terminal as text."""

import json
import re
import sys

import click

# Control codes, line separators, the marks that reorder text, and halves of surrogate pairs.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    """One line with its control codes spelt as in JSON. For rich, wrap it in `Text` too."""
    return _UNSAFE.sub(lambda match: json.dumps(match[0])[1:-1], str(text))


def note(message: str) -> None:
    """Say something on standard error, apart from the command's result."""
    click.echo(plain(message), err=True)


def emit(rows: str) -> None:
    """Write a result at once, in UTF-8. Pipes and files get it exactly, and terminals safely."""
    if sys.stdout.isatty():
        rows = _UNSAFE.sub(lambda match: match[0] if match[0] in "\t\n" else plain(match[0]), rows)
    click.echo(rows.encode(), nl=False)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
