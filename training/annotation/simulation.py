"""Run the real cycle with known labels standing in for the person."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from qner.entities import Example
from qner.tagger import Tagger
from qner.training.annotation.cycle import advance, start
from qner.training.annotation.project import Project, Round
from qner.training.annotation.recipe import Recipe


def simulate(
    recipe: Recipe,
    known: Sequence[Example],
    golden: Sequence[Example],
    *,
    slices: int,
    starting: Sequence[Example] = (),
    base: Tagger | None = None,
    after_slice: Callable[[], None] = lambda: None,
) -> list[Round]:
    """The learning curve over so many slices. A label stays hidden until its question is chosen."""
    answers = dict(reversed(known))
    with tempfile.TemporaryDirectory() as parent:
        folder = Path(parent, "project")
        start(folder, recipe, (text for text, _ in known), golden, starting=starting, base=base)
        project = Project(folder)
        for _ in range(slices):
            if not (asked := project.questions("open")):
                break
            project.correct({question.id: answers[question.text] for question in asked})
            advance(project)
            after_slice()
        return project.rounds()


def needs(curves: Sequence[Sequence[Round]]) -> dict[int, tuple[Round | None, ...]]:
    """For each whole F, the first round of each curve to reach it. Of like rows, the last stays."""
    targets = {
        tuple(next((r for r in rounds if 100 * r.f_measure >= f), None) for rounds in curves): f
        for f in range(1, 101)
    }
    return {f: firsts for firsts, f in targets.items() if any(firsts)}
