"""CoNLL columns: a token a line, tagged in IOB1, IOB2, BILOU or IOBES."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from qner.entities import Example, Span
from qner.errors import DataError
from qner.formats.rows import Row, is_label
from qner.formats.text import Fault, Line, check_one_line, lines, quote
from qner.tokens import word_offsets

_SAMPLE = 2000  # The lines from which the columns' meanings are told.
_MOST_TOKENS = 100_000
_TAG = re.compile(r"([BILUES])[-_]([^\W\d][\w./-]{0,39})", re.IGNORECASE)
_TEXT = re.compile(r"# *text *= ?")
_DOCUMENT = re.compile(r"\s*-DOCSTART-|# *newdoc\b")
_COMMENT = re.compile(r"#(?!\S*\t)")
_QUOTED = re.compile(r'"(?:[^"]|"")++"')
_INDEX = re.compile(r"\d+([-.]\d+)?")


class Layout(NamedTuple):
    width: int
    word: int
    tag: int


class Token(NamedTuple):
    word: str
    place: str  # B, I, L, U, E, S or O
    label: str


def has_columns(head: Sequence[Line]) -> bool:
    rows = _table(head)
    tagged = sum(any(map(_parse_tag, row[1:10])) for row in rows)
    # One line alone may be a question about Karen O.
    return tagged > len(rows) / 2 and (len(head) > 1 or len(rows[0]) == 2)


def read(text: str) -> Iterator[Row]:
    layout = _layout(list(islice(lines(text), _SAMPLE)))
    tokens: list[Token] = []
    first, last, original, opens_document = 0, 0, "", False
    for number, line in lines(text):
        document, comment = _DOCUMENT.match(line), _TEXT.match(line)
        if tokens and (number > last + 1 or document or comment):
            yield Row(first, *_join(tokens, original), opens_document)
            tokens, original, opens_document = [], "", False
        last = number
        if document:
            opens_document = True
        elif comment:
            original = line[comment.end() :]
        elif token := _token(number, line, layout):
            first = first if tokens else number
            tokens.append(token)
            if len(tokens) > _MOST_TOKENS:
                raise Fault(first, "This sentence does not end. Put a blank line after each one.")
    if tokens:
        yield Row(first, *_join(tokens, original), opens_document)


def write(example: Example) -> str:
    """IOB2. Words are also cut at the edges of spans, and a comment keeps the spacing."""
    text, done = example.text, 0
    check_one_line(text)
    rows: list[str] = []
    for start, end, label in example.spans:
        rows += (f"{word}\tO\n" for word in _words(text[done:start]))
        name, done = text[start:end], end
        words = _words(name)
        if not (words and name.startswith(words[0]) and name.endswith(words[-1])):
            raise DataError(f"the span {quote(name)} begins or ends outside a word")
        rows += (f"{word}\t{'I' if i else 'B'}-{label}\n" for i, word in enumerate(words))
    rows += (f"{word}\tO\n" for word in _words(text[done:]))
    if not 0 < len(rows) <= _MOST_TOKENS:
        raise DataError(f"it has {len(rows):,} words")
    return f"# text = {text}\n{''.join(rows)}\n"


def _words(text: str) -> list[str]:
    offsets = word_offsets(text)
    return [text[start:end] for start, end in zip(offsets[::2], offsets[1::2], strict=True)]


def _cells(line: str) -> list[str]:
    line = line.strip(" \t")
    cells = [cell for cell in map(str.strip, line.split("\t" if "\t" in line else " ")) if cell]
    return list(map(_unquote, cells)) if '"' in line and "\t" in line else cells


def _unquote(cell: str) -> str:
    """Undo a spreadsheet's quoting. A csv reader would trip on the bare quotes of other files."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _table(head: Sequence[Line]) -> list[list[str]]:
    return [_cells(line) for _, line in head if not (_COMMENT.match(line) or _DOCUMENT.match(line))]


def _layout(head: Sequence[Line]) -> Layout:
    """Of the columns that hold tags, ours has the most known labels. Chunk tags have none."""
    rows = _table(head)
    if len(head) > 10 and all(b[0] > a[0] + 1 for a, b in pairwise(head)):
        raise Fault(head[0][0] + 1, "A blank line follows every token. Keep one after a sentence.")
    width = max(2, Counter(map(len, rows)).most_common(1)[0][0]) if rows else 2
    rows = [row for row in rows if len(row) == width]

    def merit(column: int) -> tuple[bool, int, int]:
        tags = [tag for row in rows if (tag := _parse_tag(row[column]))]
        return len(tags) > len(rows) / 2, sum(is_label(label) for _, label in tags), column

    tag = max(range(1, min(width, 32)), key=merit)
    indexed = tag > 1 and sum(bool(_INDEX.fullmatch(row[0])) for row in rows) > 0.9 * len(rows)
    return Layout(width, int(indexed), tag)


def _parse_tag(cell: str) -> tuple[str, str] | None:
    return _parse_short_tag(cell) if len(cell) < 64 else None


@lru_cache(256)
def _parse_short_tag(cell: str) -> tuple[str, str] | None:
    if cell in ("O", "o"):
        return "O", ""
    if match := _TAG.fullmatch(cell):
        return match[1].upper(), match[2]
    return ("I", cell) if cell.isupper() and is_label(cell) else None


def _token(number: int, line: str, layout: Layout) -> Token | None:
    cells = _cells(line)
    fits = len(cells) == layout.width
    if fits and layout.word and not cells[0].isdigit() and _INDEX.fullmatch(cells[0]):
        return None  # CoNLL-U's 1-2 and 1.1 repeat words, or supply unwritten ones.
    if fits and (tag := _parse_tag(cells[layout.tag])):
        return Token(cells[layout.word], *tag)
    if line.startswith("#"):
        return None
    if fits:
        raise Fault(
            number, f"{quote(cells[layout.tag])} is not a tag. Use O, B-PER, I-PER or such."
        )
    raise Fault(
        number,
        f"{quote(line)} does not have {layout.width} columns like the other lines. Give a token "
        "and its tag on each line, and a blank line after each sentence.",
    )


def _join(tokens: Sequence[Token], original: str) -> tuple[str, list[Span]]:
    words = [token.word for token in tokens]
    text, starts = original, _align(words, original)
    if not starts:
        text = " ".join(words)
        starts = _align(words, text)
    spans: list[Span] = []
    inside = ""
    for (word, place, label), start in zip(tokens, starts, strict=True):
        if place in "ILE" and label.lower() == inside:
            spans[-1] = Span(spans[-1].start, start + len(word), label)
        elif label:
            spans.append(Span(start, start + len(word), label))
        inside = label.lower() if place in "BI" else ""
    return text, spans


def _align(words: Sequence[str], text: str) -> list[int]:
    """Where each word begins, or nothing if the words are not those of the text."""
    starts, done = [], 0
    for word in words:
        start = text.find(word, done)
        if start < 0 or _has_words(text[done:start]):
            return []
        starts.append(start)
        done = start + len(word)
    return [] if _has_words(text[done:]) else starts


def _has_words(gap: str) -> bool:
    return bool(gap.strip() and word_offsets(gap))
