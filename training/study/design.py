"""What a study trains on, and which models it trains."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qner.entities import Example
from qner.errors import DataError
from qner.formats import Reading

COMPARED = ("hmm", "svm", "crf")
_PAPER_STEPS = (500, 1000, 1500, 2000, 3000, 4000, 5000)


class Trial(NamedTuple):
    """One model, trained on the first so many articles and the first so many questions."""

    technique: str
    articles: int
    questions: int


@dataclass(frozen=True)
class Corpora:
    """`news` is free text to measure on. It may be empty, and so may `articles`."""

    articles: Sequence[Sequence[Example]]
    questions: Sequence[Example]
    golden: Sequence[Example]
    news: Sequence[Example] = ()


def reading_to_articles(reading: Reading) -> list[list[Example]]:
    """If the file marks no documents, each example is an article."""
    starts = reading.documents or range(len(reading.examples))
    return [reading.examples[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]


def plan(
    corpora: Corpora,
    *,
    technique: str = "svm",
    articles: Sequence[int] = (),
    questions: Sequence[int] = (),
) -> list[Trial]:
    """Each technique on all the free text alone, and `technique` on each mix. Longest first."""
    most = len(corpora.articles)
    rows = _checked(articles or (most, most // 2, 0), most, "articles")
    total = len(corpora.questions)
    columns = _checked(questions or question_steps(total), total, "questions")
    trials = [Trial(technique, a, q) for a in rows for q in columns if a or q]
    if not trials:
        raise DataError("Nothing can be trained on 0 articles and 0 questions. Ask for more.")
    if most:
        trials = [Trial(name, most, 0) for name in (*COMPARED[::-1], technique)] + trials
    return list(dict.fromkeys(trials))


def question_steps(total: int) -> list[int]:
    """The paper's steps, scaled by a power of ten to suit `total`, and then `total` itself."""
    scale = 10 ** round(math.log10(total / _PAPER_STEPS[-1]))
    return [*(n for step in _PAPER_STEPS if 0 < (n := round(step * scale)) < total), total]


def _checked(counts: Sequence[int], most: int, noun: str) -> list[int]:
    for count in counts:
        if not 0 <= count <= most:
            raise DataError(f"The study cannot take {count:,} {noun}. Give 0 to {most:,}.")
    return sorted(set(counts), reverse=True)
