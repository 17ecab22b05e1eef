"""Cuts a file into runs of whole lines."""

import codecs
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np

from yelpfe.compiled import Array, kernel, load64
from yelpfe.location import Location

# The unit of all later work, and of a Parquet row group. Small enough for a task's arrays to stay in cache.
SLICE_BYTES = 4_000_000
ONES = np.uint64(0x0101010101010101)
NEWLINES = ONES * np.uint64(10)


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
        while (offset := stream.tell()) < end and (data := _read_to_line_end(stream, _next_slice(end - offset))):
            yield Lines(data, _line_starts(data), offset)


def _read_to_line_end(stream: IO[bytes], n_bytes: int) -> bytes:
    """Finds the end first: appending the rest of the last line would copy everything."""
    start = stream.tell()
    stream.seek(start + n_bytes - 1)
    n_bytes += max(len(stream.readline()) - 1, 0)
    stream.seek(start)
    return stream.read(n_bytes)


def _next_slice(remaining: int) -> int:
    return remaining // -(-remaining // SLICE_BYTES)


def _line_starts(data: bytes) -> Array:
    starts = np.zeros(len(data) // 64 + 2, np.int64)
    while (count := _find_line_starts(np.frombuffer(data, np.uint8), starts)) > len(starts):
        starts = np.zeros(count, np.int64)
    return starts[:count]


@kernel
def _find_line_starts(data: Array, starts: Array) -> int:
    """Returns how many entries `starts` needs. Eight bytes without a newline are passed in one step."""
    count, position = 1, 0
    while position < len(data):
        while position + 8 < len(data):
            others = load64(data, position) ^ NEWLINES
            if (others - ONES) & ~others & ONES << np.uint64(7):
                break
            position += 8
        position += 1
        if data[position - 1] == 10 or position == len(data):
            if count < len(starts):
                starts[count] = position
            count += 1
    return count
