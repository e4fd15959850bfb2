"""Rebuild the labelled questions from our pointers and their publishers' files."""

import gzip
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from qner.errors import DataError
from qner.files import write_atomically
from qner.training.downloads import Downloader, Pinned
from qner.training.golden import CASES, WRITTEN_GOLDEN

COLLECTION = Path(__file__).parent / "collection"
_PARTS = ("train", "golden")


class Pointer(NamedTuple):
    """Which bytes of which file hold a question, and its spans as `start:end:label`."""

    file: str
    first: int
    stop: int
    spans: list[str]


def choose_sets(names: Sequence[str] = ()) -> list[Path]:
    """The sets of these names, or all. `train` and `golden` each name a whole part."""
    sets = [path for part in _PARTS for path in sorted((COLLECTION / part).glob("*.tsv"))]
    sets += WRITTEN_GOLDEN, CASES
    known = [*_PARTS, *map(_name, sets)]
    if unknown := [name for name in names if name not in known]:
        raise DataError(f"There is no set {unknown[0]!r}. Choose from: {', '.join(known)}.")
    return [path for path in sets if not names or {path.parent.name, _name(path)} & {*names}]


def fetch_set(path: Path, out: Path, downloader: Downloader, *, force: bool = False) -> Path:
    """Write one of `choose_sets` under `out`, whole or not at all, and say where."""
    target = out / path.parent.name / path.name
    if path.suffix == ".tsv":
        target = target.with_suffix(".jsonl")
        content = b"".join(orjson.dumps(row) + b"\n" for row in _rebuild(path, downloader))
    else:
        content = path.read_bytes()
    if not force and target.exists() and target.read_bytes() != content:
        raise DataError(f"{target} differs from the collection's. Move it, or use --force.")
    write_atomically(target, content)
    return target


def read_manifest() -> dict[str, Pinned]:
    files = orjson.loads((COLLECTION / "manifest.json").read_bytes())
    return {file["id"]: Pinned(**file) for file in files}


def read_pointers(path: Path) -> list[Pointer]:
    rows = (line.split("\t") for line in path.read_text("ascii").splitlines()[1:])
    return [Pointer(file, int(a), int(b), spans.strip("-").split()) for file, a, b, spans in rows]


def _rebuild(path: Path, downloader: Downloader) -> Iterator[dict[str, Any]]:
    manifest = read_manifest()
    contents: dict[str, bytes] = {}
    for pointer in read_pointers(path):
        file = manifest[pointer.file]
        if file.id not in contents:
            content = downloader.get(file)
            contents[file.id] = gzip.decompress(content) if file.gunzip else content
        raw = contents[file.id][pointer.first : pointer.stop]
        text = orjson.loads(b'"%b"' % raw) if file.decode == "json" else raw.decode(file.decode)
        spans = (span.split(":") for span in pointer.spans)
        yield {
            "text": " ".join(text.split()),
            "entities": [{"start": int(a), "end": int(b), "label": label} for a, b, label in spans],
            "source": file.source,
            "origin": pointer[:3],
        }


def _name(path: Path) -> str:
    return path.name.partition(".")[0]
