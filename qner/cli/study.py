"""`qner study`: the paper's experiments, on any corpora."""

from contextlib import nullcontext
from pathlib import Path

import click

from qner.cli.options import FILE, FOLDER, seed_option
from qner.cli.reading import encoding_option, format_option, read
from qner.cli.terminal import counted, note, plain
from qner.lexicon import Lexicon
from qner.training.fitting import shipped_lexicon
from qner.training.study.design import Corpora, plan, reading_to_articles
from qner.training.study.report import REPORT, write_report
from qner.training.study.running import dask_cluster, run_study
from qner.training.study.tables import Row, results_to_tables
from qner.training.techniques import FEATURE_SETS, TECHNIQUES, Settings


def _counts(context: click.Context, option: click.Parameter, value: str | None) -> list[int]:
    parts = [part.strip() for part in value.split(",")] if value else []
    # "1,000" would pass for 1 and 0.
    if not all(part.isdecimal() and (part == "0" or part[0] != "0") for part in parts):
        raise click.BadParameter(f"{value!r} is not a list of counts, such as 500,1000,2000.")
    return list(map(int, parts))


@click.command()
@click.option("--questions", type=FILE, required=True, help="Labelled questions to train on.")
@click.option("--golden", type=FILE, required=True, help="Labelled questions to measure on.")
@click.option("--free-text", type=FILE, help="Labelled articles to train on.")
@click.option("--news", type=FILE, help="Labelled articles to measure on, for Table 2.")
@click.option("--output", type=FOLDER, default="study", show_default=True, help="Where to write.")
@click.option(
    "--article-counts",
    metavar="N,N,...",
    callback=_counts,
    help="Table 3's rows.  [default: all, half and none]",
)
@click.option(
    "--question-counts",
    metavar="N,N,...",
    callback=_counts,
    help="Table 3's columns.  [default: the paper's, scaled to the file]",
)
@click.option(
    "--technique",
    type=click.Choice(TECHNIQUES),
    default="svm",
    show_default=True,
    help="The technique of Tables 3 and 4.",
)
@click.option(
    "--features",
    type=click.Choice(FEATURE_SETS),
    default="paper",
    show_default=True,
    help="The paper's plain features, or ours with the shipped lexicon.",
)
@click.option("--jobs", type=click.IntRange(1), help="Models to train at once.  [default: cores]")
@click.option("--dask", metavar="ADDRESS", help="Train on the cluster of this Dask scheduler.")
@seed_option
@format_option
@encoding_option
def command(
    questions: Path,
    golden: Path,
    free_text: Path | None,
    news: Path | None,
    output: Path,
    article_counts: list[int],
    question_counts: list[int],
    technique: str,
    features: str,
    jobs: int | None,
    dask: str | None,
    seed: int,
    format: str | None,
    encoding: str | None,
) -> None:
    """Measure how much labelling is enough.

    Trains on the first so many articles and questions, and scores each model on the golden set.
    Results are cached, so a study that was stopped goes on from where it was.
    """
    if news and not free_text:
        raise click.UsageError("--news measures models trained on free text. Add --free-text.")
    corpora = Corpora(
        reading_to_articles(read(free_text, format, encoding)) if free_text else [],
        read(questions, format, encoding).examples,
        read(golden, format, encoding).examples,
        read(news, format, encoding).examples if news else [],
    )
    trials = plan(corpora, technique=technique, articles=article_counts, questions=question_counts)
    settings = Settings(
        features, shipped_lexicon() if features == "full" else Lexicon.empty(), seed
    )
    with dask_cluster(dask) if dask else nullcontext():
        results, reused, dropped = run_study(
            corpora, trials, settings, folder=output / "cache", jobs=jobs or -1, progress=True
        )
    note(f"Trained {counted(len(trials) - reused, 'model')}, and took {reused} from the cache.")
    if dropped:
        note(f"Left {counted(dropped, 'golden question')} out of training.")

    inputs = [
        ("Free text", free_text, counted(len(corpora.articles), "article")),
        ("Questions", questions, counted(len(corpora.questions), "question")),
        ("Golden set", golden, counted(len(corpora.golden), "question")),
        ("News", news, counted(len(corpora.news), "sentence")),
    ]
    facts = {role: f"{path.name}: {size}" for role, path, size in inputs if path}
    facts["Left out"] = f"{counted(dropped, 'golden question')}, after each cut"
    facts["Models"] = f"{technique}, {features} features, seed {seed}"
    tables = results_to_tables(results, technique)
    write_report(output, tables, facts)
    _show(tables.grid)
    click.echo(plain(f"The report is {output / REPORT}"))


def _show(grid: list[Row]) -> None:
    click.echo("Articles  Questions  Recall  Precision      F")
    for row in sorted(grid, key=lambda row: -row["articles"]):
        line = "{articles:8,} {questions:10,} {recall:7.2f} {precision:10.2f} {f_measure:6.2f}"
        click.echo(line.format(**row) + "  suitable" * row["suitable"])
