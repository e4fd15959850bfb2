"""Download pinned files once, and trust nothing whose checksum differs."""

import gzip
import hashlib
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import urlopen

from qner.errors import DataError
from qner.files import write_atomically

TIMEOUT = 30.0
_REMEDY = "Run the command again, which keeps what it has, or give another --mirror."


class Pinned(NamedTuple):
    """A publisher's file, exactly as it was when its questions were labelled."""

    id: str
    source: str
    url: str
    sha256: str
    size: int
    gunzip: bool
    decode: str


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "qner"


@dataclass(frozen=True)
class Downloader:
    """The cache and a mirror both hold each file as `ID.gz`, so a cache can serve as a mirror."""

    cache: Path
    mirror: str | None = None
    timeout: float = TIMEOUT

    def get(self, file: Pinned) -> bytes:
        kept = self.cache.absolute() / f"{file.id}.gz"
        with suppress(DataError):
            return self._read(kept.as_uri(), file, packed=True)
        url = f"{self.mirror.rstrip('/')}/{kept.name}" if self.mirror else file.url
        content = self._read(url, file, packed=bool(self.mirror))
        write_atomically(kept, gzip.compress(content, compresslevel=1))
        return content

    def _read(self, url: str, file: Pinned, *, packed: bool) -> bytes:
        try:
            with urlopen(url, timeout=self.timeout) as reply:
                # One byte more than is due tells a wrong file, however long it goes on.
                content = (gzip.GzipFile(fileobj=reply) if packed else reply).read(file.size + 1)
        except HTTPError as refusal:
            with refusal:
                raise DataError(f"Cannot download {url}: {refusal}. {_REMEDY}") from refusal
        except (OSError, HTTPException, EOFError, zlib.error, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise DataError(f"Cannot download {url}: {cause}. {_REMEDY}") from error
        if len(content) < file.size:
            raise DataError(f"{url} gave {len(content):,} of its {file.size:,} bytes. {_REMEDY}")
        if hashlib.sha256(content).hexdigest() != file.sha256:
            raise DataError(
                f"{url} does not match its checksum, so it is not the file that was labelled. "
                + _REMEDY
            )
        return content
