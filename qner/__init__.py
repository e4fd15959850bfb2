"""Find people, places and organisations in questions."""

import os
from typing import TYPE_CHECKING

from qner.entities import Entity
from qner.errors import QnerError

if TYPE_CHECKING:
    from qner.tagger import Tagger

__all__ = ["Entity", "QnerError", "load"]


def load(
    model: str | os.PathLike[str] = "default", *, models: str | os.PathLike[str] | None = None
) -> "Tagger":
    """Load a model by its name, by `name@version` or by the path of its folder.

    Names are looked up in `models` (or `QNER_MODELS`, or `./models`), then among the shipped ones.
    """
    from qner.store import Store  # Here, so that `qner --help` does not wait for numpy.

    return Store(models).find(model).load()
