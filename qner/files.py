"""Write a file or a folder whole, or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a hidden path to create, which takes the place of `path` once it is safely on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        yield draft
        for file in draft.iterdir() if draft.is_dir() else [draft]:
            with file.open("rb") as written:
                os.fsync(written.fileno())
        draft.replace(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """A link is followed, a private file stays private, and a device or pipe is just written to."""
    if path.exists() and not path.is_file():
        path.write_bytes(content)
        return
    with atomic(path.resolve()) as draft:
        draft.touch()
        if path.exists():
            shutil.copymode(path, draft)
        draft.write_bytes(content)
