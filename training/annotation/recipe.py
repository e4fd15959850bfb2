"""The choices that a project is started with, and keeps."""

from dataclasses import dataclass

ORDERS = ("least-confident", "file")


@dataclass(frozen=True)
class Recipe:
    """`base` names the model that each round adapts. Without one, `technique` starts afresh."""

    base: str | None = None
    technique: str = "crf"
    features: str = "full"
    order: str = ORDERS[0]
    slice: int = 100
    seed: int = 0

    def __str__(self) -> str:
        model = f"Adapting {self.base}" if self.base else f"Training {self.technique} from scratch"
        order = "in file order" if self.order == "file" else "least confident first"
        return f"{model}, {self.slice:,} questions a slice, {order}"
