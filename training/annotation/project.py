"""A project's folder. Its work is in SQLite, so that a change is whole, on disk, and in turn."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from qner.entities import Example, Span
from qner.errors import QnerError
from qner.training.annotation.recipe import Recipe

FORMAT = 1
DATABASE = "project.sqlite"
_WAIT_SECONDS = 30
_SCHEMA = f"""
PRAGMA user_version = {FORMAT};
CREATE TABLE recipe (json);
CREATE TABLE examples (role, text, spans);  -- The role is 'golden' or 'starting'.
CREATE TABLE questions (
    id INTEGER PRIMARY KEY,                 -- In file order.
    text,
    state DEFAULT 'queued',                 -- Then 'open', and then 'done' or 'skipped'.
    place UNIQUE,                           -- In the order of leaving the queue.
    suggested DEFAULT '[]',                 -- The model's spans.
    corrected                               -- The person's, if any yet.
);
CREATE TABLE rounds (questions PRIMARY KEY, corrected, precision, recall, f_measure, low, high);
"""
_TAKE_PLACE = "place = coalesce(place, (SELECT coalesce(max(place), 0) + 1 FROM questions))"


class Question(NamedTuple):
    id: int
    text: str
    state: str
    suggested: tuple[Span, ...]
    spans: tuple[Span, ...]

    @property
    def example(self) -> Example:
        return Example(self.text, self.spans)


class Round(NamedTuple):
    """Golden scores after so many questions, of which so many needed correcting."""

    questions: int
    corrected: int
    precision: float
    recall: float
    f_measure: float
    low: float
    high: float


class Project:
    """It holds no state of its own, so threads and processes can share a project."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / DATABASE).exists():
            raise QnerError(f"{folder} is not a project. Make one with `qner annotate start`.")
        [(format,)] = self._read("PRAGMA user_version")
        if format > FORMAT:
            raise QnerError(
                f"{folder} is in format {format}, and this qner reads {FORMAT}. Upgrade qner."
            )
        self.recipe = Recipe(**orjson.loads(self._read("SELECT json FROM recipe")[0][0]))

    @classmethod
    def create(
        cls, folder: Path, recipe: Recipe, texts: Iterable[str], **roles: Sequence[Example]
    ) -> "Project":
        with _connect(folder, "rwc") as db:
            db.executescript(_SCHEMA)
            db.execute("INSERT INTO recipe VALUES (?)", [_dump(asdict(recipe))])
            db.executemany("INSERT INTO questions (text) VALUES (?)", zip(texts))
            db.executemany(
                "INSERT INTO examples VALUES (?, ?, ?)",
                ((role, text, _dump(spans)) for role in roles for text, spans in roles[role]),
            )
        return cls(folder)

    def examples(self, role: str) -> list[Example]:
        rows = self._read("SELECT text, spans FROM examples WHERE role = ? ORDER BY rowid", role)
        return [Example(text, _spans(spans)) for text, spans in rows]

    def questions(self, *states: str) -> list[Question]:
        """Those in any of `states`, in the order in which they are put to the person."""
        return self._questions(f"state IN ({', '.join('?' * len(states))})", *states)

    def question(self, id: int) -> Question | None:
        return next(iter(self._questions("id = ?", id)), None)

    def labels(self) -> list[Example]:
        return [question.example for question in self.questions("done")]

    def counts(self) -> Counter[str]:
        return Counter(dict(self._read("SELECT state, count(*) FROM questions GROUP BY state")))

    def rounds(self) -> list[Round]:
        return [Round(*row) for row in self._read("SELECT * FROM rounds ORDER BY questions")]

    def correct(self, spans: Mapping[int, Sequence[Span]], state: str = "done") -> None:
        """Save the person's spans for questions by id. They are on disk when this returns."""
        with _connect(self.folder) as db:
            db.executemany(
                f"UPDATE questions SET corrected = ?, state = ?, {_TAKE_PLACE} WHERE id = ?",
                ((_dump(spans[id]), state, id) for id in spans),
            )

    def close_round(self, scores: Round | None, suggestions: Mapping[int, Sequence[Span]]) -> None:
        """Record the scores, and fill the slice up from `suggestions`, in their order.

        A person, or another round, may have been at work since these were made. That work stands.
        """
        with _connect(self.folder) as db:
            db.execute("BEGIN IMMEDIATE")
            if scores:
                db.execute("REPLACE INTO rounds VALUES (?, ?, ?, ?, ?, ?, ?)", scores)
            [(taken,)] = db.execute("SELECT count(*) FROM questions WHERE state = 'open'")
            for id, spans in suggestions.items():
                [(state,)] = db.execute("SELECT state FROM questions WHERE id = ?", [id])
                if state == "open" or (state == "queued" and taken < self.recipe.slice):
                    taken += state == "queued"
                    db.execute(
                        f"UPDATE questions SET suggested = ?, state = 'open', {_TAKE_PLACE}"
                        " WHERE id = ? AND corrected IS NULL",
                        [_dump(spans), id],
                    )

    def _questions(self, condition: str, *values: object) -> list[Question]:
        rows = self._read(
            "SELECT id, text, state, suggested, coalesce(corrected, suggested) FROM questions"
            f" WHERE {condition} ORDER BY place NULLS LAST, id",
            *values,
        )
        return [Question(id, text, state, _spans(a), _spans(b)) for id, text, state, a, b in rows]

    def _read(self, query: str, *values: object) -> list[Any]:
        with _connect(self.folder) as db:
            return db.execute(query, values).fetchall()


@contextmanager
def _connect(folder: Path, mode: str = "rw") -> Iterator[sqlite3.Connection]:
    address = f"{(folder / DATABASE).absolute().as_uri()}?mode={mode}"
    try:
        with closing(sqlite3.connect(address, _WAIT_SECONDS, uri=True)) as db, db:
            # A commit syncs the folder as well as the file, and so outlasts a power cut.
            db.execute("PRAGMA synchronous = EXTRA")
            yield db
    except sqlite3.DatabaseError as error:
        raise QnerError(
            f"{folder / DATABASE} cannot be used: {error}. "
            "Check the disk and the file's permissions, or restore it from a copy."
        ) from error


def _dump(value: object) -> str:
    return orjson.dumps(value, default=tuple).decode()


def _spans(json: str) -> tuple[Span, ...]:
    return tuple(Span(*span) for span in orjson.loads(json))
