"""Take in a file of corrected questions: all of it, or none."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from difflib import get_close_matches

import regex

from qner.entities import Example, Span
from qner.errors import DataError
from qner.training.annotation.project import Project, Question

# Columns of words, and some editors, keep only these characters of a text.
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}\p{M}]\p{M}*")
_FAULTS_SHOWN = 5
_CHARACTERS_SHOWN = 200


def import_corrections(
    project: Project, examples: Sequence[Example], *, replace: bool = False
) -> tuple[int, int]:
    """Save `examples` as done. Return how many were saved, and how many of them had changed."""
    questions = project.questions("queued", "open", "done", "skipped")
    known = {_spelling(question.text): question for question in questions}
    labels: dict[int, tuple[Span, ...]] = {}
    faults: list[str] = []
    changed = 0
    for number, example in enumerate(examples, 1):
        question = known.get(_spelling(example.text))
        spans = question and respace(example, question.text)
        if not question:
            fault = "is not in the project. Put its text back as it was, or take it out."
            if len(faults) < _FAULTS_SHOWN:
                fault += _nearest(example.text, questions)
        elif spans is None:
            fault = "has a span that is blank, or splits a letter from its accent. Mend it."
        elif labels.get(question.id, spans) != spans:
            fault = "is in the file twice, with different labels. Keep one."
        elif spans != question.spans and _has_work(question) and not replace:
            fault = "was already labelled otherwise. Take it out, or overrule that with --replace."
        else:
            changed += question.id not in labels and spans != question.spans
            labels[question.id] = spans
            continue
        faults.append(f"Question {number}, {example.text[:_CHARACTERS_SHOWN]!r}, {fault}")
    if faults:
        more = [f"And {len(faults) - _FAULTS_SHOWN:,} more."] if faults[_FAULTS_SHOWN:] else []
        heading = "Nothing was imported, and the file is as you left it."
        raise DataError("\n  ".join([heading, *faults[:_FAULTS_SHOWN], *more]))
    project.correct(labels)
    return len(labels), changed


def respace(example: Example, text: str) -> tuple[Span, ...] | None:
    """Move spans to `text`, which differs only in its spacing. None if they have no place there."""
    theirs = [match.span() for match in _VISIBLE.finditer(example.text)]
    ours = [match.span() for match in _VISIBLE.finditer(text)]
    spans, taken = [], 0
    for start, end, label in example.spans:
        first = bisect_right(theirs, start, key=lambda character: character[1])
        stop = bisect_left(theirs, end, key=lambda character: character[0])
        if not taken <= first < stop:
            return None
        spans.append(Span(ours[first][0], ours[stop - 1][1], label))
        taken = stop
    return tuple(spans)


def _spelling(text: str) -> str:
    return "".join(_VISIBLE.findall(text))


def _has_work(question: Question) -> bool:
    return question.state in ("done", "skipped") or question.spans != question.suggested


def _nearest(text: str, questions: Sequence[Question]) -> str:
    texts = [q.text[:_CHARACTERS_SHOWN] for q in questions if q.state != "queued"]
    close = get_close_matches(text[:_CHARACTERS_SHOWN], texts, n=1)
    return f" The nearest is {close[0]!r}." if close else ""
