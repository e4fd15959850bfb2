"""Run a study's trials on joblib, and keep each result as soon as it comes."""

import hashlib
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import orjson

import qner.techniques
import qner.training.techniques
from qner.entities import Example
from qner.errors import DataError, QnerError
from qner.scoring import score
from qner.tagger import Tagger
from qner.training.golden import drop_golden
from qner.training.progress import progress_bar
from qner.training.study.design import Corpora, Trial
from qner.training.techniques import Settings, trainer

#: The scorer's report on each test set: "golden", and for a trial of free text alone, "news".
Reports = dict[str, dict[str, Any]]


class Outcome(NamedTuple):
    """`reused` trials came from the cache, and `dropped` golden questions were not trained on."""

    results: dict[Trial, Reports]
    reused: int
    dropped: int


def run_study(
    corpora: Corpora,
    trials: Sequence[Trial],
    settings: Settings,
    *,
    folder: Path,
    jobs: int = -1,
    progress: bool = False,
) -> Outcome:
    """Only this process touches the cache in `folder`, so workers need share no disk with it."""

    @cache
    def articles(count: int) -> list[Example]:
        return drop_golden(chain(*corpora.articles[:count]), also=corpora.golden)

    @cache
    def questions(count: int) -> list[Example]:
        return drop_golden(corpora.questions[:count], also=corpora.golden)

    tasks = {}
    for trial in trials:
        tests = {"golden": corpora.golden}
        if corpora.news and not trial.questions:
            tests["news"] = corpora.news
        examples = articles(trial.articles) + questions(trial.questions)
        if not any(example.spans for example in examples):
            raise DataError(
                f"The first {trial.articles:,} articles and {trial.questions:,} questions have no "
                "entity, once golden questions are left out. Take more, or use other files."
            )
        tasks[trial] = trial.technique, examples, tests
    common = _code_digest(), joblib.hash(settings, coerce_mmap=True)
    keys = {trial: _digest([common, task]) for trial, task in tasks.items()}

    kept = joblib.Memory(folder, verbose=0).cache(_keep, ignore=["reports"])
    results = {trial: kept(key) for trial, key in keys.items() if kept.check_call_in_cache(key)}
    missing = [trial for trial in trials if not results.get(trial)]
    if missing:
        parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)
        calls = (joblib.delayed(_run)(trial, *tasks[trial][1:], settings) for trial in missing)
        with progress_bar(f"Training {len(missing)} models", len(missing), shown=progress) as step:
            for trial, reports in parallel(calls):
                kept.call(keys[trial], reports)
                results[trial] = reports
                step()
    most = max(trial.questions for trial in trials)
    in_order = {trial: results[trial] for trial in trials}
    return Outcome(in_order, len(trials) - len(missing), most - len(questions(most)))


@contextmanager
def dask_cluster(address: str) -> Iterator[None]:
    """Send joblib's work to the Dask scheduler at `address`."""
    try:
        from distributed import Client
    except ImportError:
        raise QnerError("A cluster needs Dask. Run: pip install 'qner[dask]'") from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise QnerError(
            f"No Dask scheduler answers at {address!r} ({error}). Give it as tcp://HOST:PORT."
        ) from None
    with client, joblib.parallel_config(backend="dask"), warnings.catch_warnings():
        # Each trial carries its data and lexicon on purpose, so that workers need no files.
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


def _run(
    trial: Trial,
    examples: Sequence[Example],
    tests: Mapping[str, Sequence[Example]],
    settings: Settings,
) -> tuple[Trial, Reports]:
    tagger = Tagger(trainer(trial.technique)(examples, settings))
    return trial, {
        name: score(test, tagger.tag_batch(example.text for example in test), max_errors=0)
        for name, test in tests.items()
    }


def _keep(key: str, reports: Reports | None = None) -> Reports | None:
    """Cached by `key` alone, it gives back the reports that it was last called with."""
    return reports


def _digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value, default=list)).hexdigest()


def _code_digest() -> str:
    """A change to a technique must not bring back its old results."""
    packages = qner, qner.techniques, qner.training, qner.training.techniques
    files = (path for package in packages for path in Path(package.__path__[0]).glob("*.py"))
    return _digest([path.read_text("utf-8") for path in sorted(files)])
