"""Start a project, and turn its cycle."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from qner.artifacts import Artifact, write_artifact
from qner.entities import Example
from qner.errors import DataError, QnerError
from qner.scoring import score
from qner.store import Store
from qner.tagger import Tagger
from qner.training import cards
from qner.training.annotation.project import Project, Question, Round
from qner.training.annotation.recipe import Recipe
from qner.training.fingerprints import fingerprint
from qner.training.fitting import fit, shipped_lexicon
from qner.training.golden import drop_golden
from qner.training.techniques import Settings, trainer

# A project keeps a copy of its base model, so that no upgrade or promotion bends its curve.
_BASE = "base"


def start(
    folder: Path,
    recipe: Recipe,
    texts: Iterable[str],
    golden: Sequence[Example],
    *,
    starting: Sequence[Example] = (),
    base: Tagger | None = None,
) -> Counter[str]:
    """Make a project with its first slice ready, or leave nothing. Count what was left out."""
    if folder.exists():
        raise QnerError(f"{folder} already exists. Give a new folder for a new project.")
    if not any(example.spans for example in golden):
        raise DataError("The golden set has no entities, so every score would be 0. Check it.")
    questions = [Example(text) for text in texts]
    unseen, kept = drop_golden(questions, golden), drop_golden(starting, golden)
    queue: dict[str, str] = {}
    for text, _ in unseen:
        queue.setdefault(fingerprint(text), text)
    if not queue:
        raise DataError("There are no questions to label, golden ones aside. Give some others.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", f".{folder.name}.", folder.parent) as parent:
        draft = Path(parent, "project")
        draft.mkdir()
        if base:
            write_artifact(draft, _BASE, base, facts={}, card=f"A copy of {recipe.base}.\n")
        advance(Project.create(draft, recipe, queue.values(), golden=golden, starting=kept))
        draft.rename(folder)
    return Counter(
        {
            "Golden questions kept out of the queue": len(questions) - len(unseen),
            "Golden questions kept out of the starting data": len(starting) - len(kept),
            "Repeated questions kept out of the queue": len(unseen) - len(queue),
        }
    )


def advance(project: Project) -> None:
    """Retrain on all that is labelled, score the result, and let it tag the next slice."""
    done = project.questions("done")
    tagger = _train(project, [question.example for question in done])
    chosen = project.questions("open") + choose(project.questions("queued"), tagger, project.recipe)
    if not tagger:
        project.close_round(None, {question.id: () for question in chosen})
        return
    found = tagger.tag_batch(question.text for question in chosen)
    project.close_round(
        _score(tagger, project.examples("golden"), done),
        {q.id: [e.span for e in entities] for q, entities in zip(chosen, found, strict=True)},
    )


def choose(queue: list[Question], tagger: Tagger | None, recipe: Recipe) -> list[Question]:
    if tagger and recipe.order == "least-confident":
        confidence = tagger.confidence([question.text for question in queue])
        queue = [question for _, question in sorted(zip(confidence, queue, strict=True))]
    return queue[: recipe.slice]


def save_model(project: Project, store: Store, name: str) -> Artifact:
    """Store a calibrated model of all that is labelled."""
    recipe = project.recipe
    data = {"starting data": project.examples("starting"), "annotated questions": project.labels()}
    examples = [example for part in data.values() for example in part]
    if not examples:
        raise DataError("No question has been accepted yet. Correct a slice first.")
    return cards.save(
        store,
        name,
        fit(examples, recipe.technique, _settings(recipe), base=_base(project)),
        technique="adapted" if recipe.base else recipe.technique,
        seed=recipe.seed,
        data={key: part for key, part in data.items() if part},
        golden={"project golden set": project.examples("golden")},
        notes=f"Made by `qner annotate`. {recipe}.",
    )


def _train(project: Project, labels: list[Example]) -> Tagger | None:
    """A round's model is not calibrated, which would double the wait and change no span."""
    recipe, examples = project.recipe, project.examples("starting") + labels
    if base := _base(project):
        return fit(examples, settings=_settings(recipe), base=base) if examples else base
    if any(example.spans for example in examples):
        return Tagger(trainer(recipe.technique)(examples, _settings(recipe)))
    return None


def _base(project: Project) -> Tagger | None:
    return Store(project.folder).resolve(_BASE).load() if project.recipe.base else None


def _settings(recipe: Recipe) -> Settings:
    if recipe.base or recipe.features == "paper" or recipe.technique == "dictionary":
        return Settings(recipe.features, seed=recipe.seed)
    return Settings(recipe.features, shipped_lexicon(), recipe.seed)


def _score(tagger: Tagger, golden: Sequence[Example], done: Sequence[Question]) -> Round:
    report = score(golden, tagger.tag_batch(example.text for example in golden), max_errors=0)
    corrected = sum(question.spans != question.suggested for question in done)
    measures = (report[measure] for measure in ("precision", "recall", "f_measure"))
    return Round(len(done), corrected, *measures, *report["interval"])
