"""Memory that the master and its workers share, so that any worker can report on all.

Each process has a seat, and writes to no other. A worker that replaces a dead one takes its seat
and counts on from there, so totals never fall, nothing grows, and there are no files to clean up.
"""

import mmap
import zlib
from typing import Any

import numpy as np
import orjson

_NOTICE_BYTES = 16 * 1024


class Board:
    def __init__(self, seats: int, cells: int) -> None:
        self.seats = seats
        self._counts = np.frombuffer(mmap.mmap(-1, 8 * seats * cells)).reshape(seats, cells)
        self._notices = mmap.mmap(-1, seats * _NOTICE_BYTES)
        self.sit(0)

    def sit(self, seat: int) -> None:
        self.seat = seat
        #: This process's counters. A memoryview is quicker to add to than an array.
        self.cells: Any = self._counts[seat].data

    def totals(self) -> list[float]:
        return self._counts.sum(axis=0).tolist()

    def post(self, notice: object, seat: int | None = None) -> None:
        """Say what this process is doing now. It is JSON, between its checksum and a NUL."""
        text = orjson.dumps(notice)
        start = (self.seat if seat is None else seat) * _NOTICE_BYTES
        record = _checksum(text) + text + b"\0"
        self._notices[start : start + len(record)] = record

    def notices(self) -> list[Any]:
        """The workers' notices. Seat 0 is the master's, unless it is serving by itself."""
        seats = range(1, self.seats) if self.seat else [0]
        return [notice for seat in seats if (notice := self._read(seat))]

    def _read(self, seat: int) -> Any:
        start = seat * _NOTICE_BYTES
        # A lock could die with its holder, so a notice caught half written is read again.
        for _ in range(100):
            record = self._notices[start : self._notices.find(b"\0", start)]
            if not record:
                break
            if record[:8] == _checksum(record[8:]):
                return orjson.loads(record[8:])
        return None


def _checksum(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text)
