"""Read lists of names, and keep the lexicon that is compiled from them."""

import gzip
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from qner.errors import DataError
from qner.files import atomic
from qner.formats.rows import our_label
from qner.formats.sheets import NEVER, text_to_sheet
from qner.formats.text import Fault, blocks, lines, naming, opened, quote
from qner.lexicon import Lexicon
from qner.training.facets import facet_bit
from qner.training.lexicon import Name

FORMAT = 1
_FILE = "lexicon.npz"
_COLUMNS = ["name", "kind", "source", "fame"]
_KINDS = {"PER": "person", "LOC": "place", "ORG": "org"}
_FAMES = {str(fame): fame for fame in range(11)}

#: A line's number, and its name, kind, source and fame.
Row = tuple[int, list[str]]


def read_name_list(path: Path, *, encoding: str | None = None) -> Iterator[Name]:
    """The names of a table, which is gzipped if its name ends in `.gz`."""
    with opened(path) as file, naming(str(path)):
        stream = gzip.GzipFile(fileobj=file) if Path(path).suffix == ".gz" else file
        try:
            rows = _table(blocks(stream, encoding))  # type: ignore[arg-type]
            if not (first := next(rows, None)):
                raise DataError(f"{path} holds no names. Give a name and its label on each line.")
            yield from (_name(number, *cells) for number, cells in chain([first], rows))
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise DataError(f"{path} is not a whole gzip file ({error}). Replace it.") from error


def save_lexicon(lexicon: Lexicon, folder: Path) -> None:
    with atomic(Path(folder) / _FILE) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, format=FORMAT, **lexicon.arrays)


def load_lexicon(folder: Path) -> Lexicon:
    try:
        with (Path(folder) / _FILE).open("rb") as file, np.load(file) as stored:
            arrays = dict(stored)
        if (format := arrays.pop("format")) != FORMAT:
            raise DataError(
                f"The lexicon in {folder} is in format {format}, and this qner reads {FORMAT}. "
                "Upgrade qner."
            )
        return Lexicon(arrays)
    except (OSError, BadZipFile, EOFError, ValueError, KeyError) as error:
        raise DataError(
            f"{folder} holds no intact {_FILE}. Compile one with `qner data lexicon`."
        ) from error


def _table(text: Iterator[tuple[int, str]]) -> Iterator[Row]:
    """The four-column form streams, and its quotation marks are part of its names."""
    _, head = next(text, (1, ""))
    if not head.startswith("\t".join(_COLUMNS) + "\n"):
        yield from _spreadsheet(head + "".join(block for _, block in text))
        return
    for first, block in chain([(2, head.partition("\n")[2])], text):
        for number, line in lines(block, first):
            if len(cells := line.split("\t")) > len(_COLUMNS):
                raise Fault(number, f"There are {len(cells)} columns. Give {', '.join(_COLUMNS)}.")
            yield number, cells


def _spreadsheet(text: str) -> Iterator[Row]:
    heads, name, kind, rows = text_to_sheet(text)
    columns = [name, kind, *(heads.index(h) if h in heads else None for h in _COLUMNS[2:])]
    for number, cells in rows:
        yield number, ["" if i is None or i >= len(cells) else cells[i] for i in columns]


def _name(number: int, text: str, spelling: str = "", source: str = "", fame: str = "") -> Name:
    """A name with no fame of its own counts as famous, since its owner took care to list it."""
    kind = spelling.strip().lower()
    if label := our_label(kind):
        kind = _KINDS[label]
    elif kind and kind in NEVER:
        kind = "topic:other"
    if not text.strip():
        raise Fault(number, "The name is blank. Give at least one word.")
    if not facet_bit(kind, "", 0):
        raise Fault(
            number,
            f"{quote(text)} has {f'the kind {quote(spelling)}' if kind else 'no kind'}. Use PER, "
            "LOC, ORG, work, event, topic or none, and quote a name that holds the separator.",
        )
    if fame and fame not in _FAMES:
        raise Fault(number, f"{quote(text)} has the fame {quote(fame)}. Use 0 to 10.")
    return Name(text, kind, source, _FAMES[fame or "10"])
