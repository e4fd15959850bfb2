"""The values that pass between all parts: entities, spans and labelled examples."""

from collections.abc import Sequence
from typing import NamedTuple

LABELS = ("PER", "LOC", "ORG")


class Span(NamedTuple):
    """A labelled stretch of a text, in code points."""

    start: int
    end: int
    label: str


class Entity(NamedTuple):
    """A name that a tagger found, with the probability that its span and label are right."""

    text: str
    label: str
    start: int
    end: int
    score: float

    @property
    def span(self) -> Span:
        return Span(self.start, self.end, self.label)


class Example(NamedTuple):
    """A text with its right spans, sorted and disjoint."""

    text: str
    spans: tuple[Span, ...] = ()


def template(text: str, entities: Sequence[Entity]) -> str:
    """Replace each entity by its label."""
    parts: list[str] = []
    done = 0
    for entity in entities:
        parts += text[done : entity.start], entity.label
        done = entity.end
    return "".join(parts) + text[done:]
