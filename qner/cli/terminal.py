"""Show users' text in a terminal as text."""

import re

import click

# Control codes, line separators, the marks that reorder text, and halves of surrogate pairs.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    """One line with its control codes spelt out. For rich, wrap it in `Text` too."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def note(message: str) -> None:
    """Say something on standard error, apart from the command's result."""
    click.echo(plain(message), err=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
