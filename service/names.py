"""A deployment's own names, from a file that may change while it runs."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from qner.errors import DataError
from qner.formats import parse_names
from qner.names import Names


class Edition(NamedTuple):
    names: Names
    checksum: str


class NamesFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp, self._fault = self._stat(), ""
        self.edition = self._read()

    def renew(self) -> str | None:
        """Take up a change and give its checksum, or raise and keep the edition in use."""
        before, stamp = self.edition, self._stat()
        if stamp != self._stamp:
            try:
                self.edition, self._fault = self._read(), ""
            except DataError as error:
                self._fault = str(error)
            self._stamp = stamp
        if self._fault:
            raise DataError(self._fault)
        return None if self.edition.checksum == before.checksum else self.edition.checksum

    def _stat(self) -> tuple[int, ...]:
        status = self.path.stat()
        return status.st_ino, status.st_size, status.st_ctime_ns

    def _read(self) -> Edition:
        data = self.path.read_bytes()
        names = Names(parse_names(data, source=self.path.name))
        return Edition(names, hashlib.sha256(data).hexdigest()[:12])
