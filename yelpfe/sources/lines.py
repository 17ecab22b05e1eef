"""Cuts a file into runs of whole lines."""

import codecs
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from yelpfe.compiled import Array
from yelpfe.location import Location

# The unit of all later work, and of a Parquet row group. Small enough for a task's arrays to stay in cache.
SLICE_BYTES = 4_000_000


class Lines(NamedTuple):
    data: bytes
    starts: Array  # of each line in `data`, and the end of the last
    offset: int  # of `data` in the file

    @property
    def n_lines(self) -> int:
        return len(self.starts) - 1

    def line(self, number: int) -> bytes:
        return self.data[self.starts[number] : self.starts[number + 1]].rstrip(b"\r\n")


def read_lines(file: Location, start: int, end: int) -> Iterator[Lines]:
    """The lines that begin at byte `start` or later, and before `end`."""
    with file.open() as stream:
        if start:
            stream.seek(start - 1)
            stream.readline(end - start + 1)
        elif stream.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            stream.seek(0)
        while (offset := stream.tell()) < end and (data := stream.read(_next_slice(end - offset))):
            if not data.endswith(b"\n"):
                data += stream.readline()
            yield Lines(data, _line_starts(data), offset)


def _next_slice(remaining: int) -> int:
    return remaining // -(-remaining // SLICE_BYTES)


def _line_starts(data: bytes) -> Array:
    after_newlines = np.flatnonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n")) + 1
    return np.concatenate([[0], after_newlines, [len(data)]])
