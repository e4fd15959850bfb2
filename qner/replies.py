"""A tagged question as JSON, the same from the service and from the command line."""

from collections.abc import Collection
from typing import Any, NamedTuple

from qner.entities import LABELS, Entity, template
from qner.names import Names
from qner.offsets import positions


class Options(NamedTuple):
    """What a caller may ask for. Later `names` win over earlier ones."""

    names: tuple[Names, ...] = ()
    min_score: float = 0.0
    labels: Collection[str] = LABELS
    offsets: str = "codepoint"

    def select(self, text: str, entities: list[Entity]) -> list[Entity]:
        for names in self.names:
            entities = names.apply(text, entities)
        if self.min_score or self.labels is not LABELS:
            return [
                e for e in entities if _shown(e.score) >= self.min_score and e.label in self.labels
            ]
        return entities


def entities_to_reply(
    text: str, entities: list[Entity], offsets: str = "codepoint"
) -> dict[str, Any]:
    at = positions(text, offsets)
    reply = {
        "text": text,
        "entities": [
            {"text": name, "label": label, "start": at[start], "end": at[end], "score": _shown(p)}
            for name, label, start, end, p in entities
        ],
        "template": template(text, entities),
    }
    if offsets != "codepoint":
        reply["offsets"] = offsets
    return reply


def _shown(score: float) -> float:
    """Five decimals, at a quarter of the cost of `round(score, 5)`."""
    return int(score * 100_000 + 0.5) / 100_000
