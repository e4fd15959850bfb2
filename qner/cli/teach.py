"""`qner teach`: rebuild the shipped models."""

from importlib.util import find_spec
from pathlib import Path

import click

from qner.cli.options import FILE, FOLDER, models_option, seed_option
from qner.errors import QnerError
from qner.lexicon import Lexicon
from qner.store import Store
from qner.training.cards import save
from qner.training.fitting import shipped_lexicon
from qner.training.lexicon import add_names
from qner.training.name_lists import read_name_list

_SOURCE = click.Path(exists=True, file_okay=False, path_type=Path)
_NOTES = """\
Made by `qner teach`, from a teacher that was fine-tuned from {pretrained} (Apache-2.0). \
The questions' labels, golden ones included, are model-labelled to qner's own guidelines."""


@click.command("teach")
@click.option("--data", type=_SOURCE, required=True, help="The folder from `qner data fetch`.")
@click.option("--pool", type=_SOURCE, required=True, help="Unlabelled questions, in .txt.gz files.")
@click.option("--free-text", type=FILE, required=True, help="Labelled prose, such as WikiGold.")
@click.option("--names", type=FILE, help="A name list, to compile a lexicon and not reuse ours.")
@click.option("--vectors", type=_SOURCE, help="With --names: a spaCy model that has word vectors.")
@click.option("--work", type=FOLDER, required=True, help="Keeps each stage, so a rerun resumes.")
@seed_option
@models_option
def command(
    data: Path,
    pool: Path,
    free_text: Path,
    names: Path | None,
    vectors: Path | None,
    work: Path,
    seed: int,
    models: Path,
) -> None:
    """Train new versions of `fast` and `default`. This takes about two hours on one core."""
    if not all(map(find_spec, ("onnx", "spacy", "torch", "transformers"))):
        raise QnerError("Teaching needs more libraries. In a clone, run: pip install '.[teach]'")
    from qner.training.teaching.corpus import Corpus, taught
    from qner.training.teaching.recipe import PRETRAINED, Recipe

    corpus = Corpus(data, pool, free_text)
    sets = {
        "public questions": taught(corpus.real),
        "model-written questions": taught(corpus.written),
        "hard questions of the pool": taught(corpus.hard),
        "free text": taught(corpus.prose),
    }
    recipe = Recipe(corpus, _lexicon(names, vectors, seed), work, seed=seed)
    notes = _NOTES.format(pretrained=PRETRAINED)
    notes += f" The teacher labelled {len(recipe.pool):,} more questions."
    for name, make in ("fast", recipe.fast), ("default", recipe.default):
        tagger = make()
        kind, golden = tagger.weights.kind, corpus.golden
        click.echo(
            save(
                Store(models),
                name,
                tagger,
                technique=kind,
                seed=seed,
                data=sets,
                golden=golden,
                notes=notes,
            )
        )


def _lexicon(names: Path | None, vectors: Path | None, seed: int) -> Lexicon:
    from qner.training.teaching.statistics import compile_words

    if names and vectors:
        return add_names(compile_words(vectors, seed=seed), read_name_list(names))
    if names or vectors:
        raise click.UsageError("--names and --vectors go together. Give both, or neither.")
    return shipped_lexicon()
