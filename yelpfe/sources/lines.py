"""Cuts text into runs of whole records."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Self

import numpy as np

from yelpfe.compiled import Array, inlined, kernel, load64
from yelpfe.errors import YelpfeError
from yelpfe.location import Location
from yelpfe.sources.form import SLICE_BYTES, Extent

LONGEST_RECORD = 16 << 20
ONES = np.uint64(0x0101010101010101)


class LongRecordError(Exception):
    """Raised with the record's offset. Whoever knows the file's name turns it into a message."""

    def naming(self, file: str) -> YelpfeError:
        return YelpfeError(
            f"{file} has a record of over 16 MB, near byte {self.args[0]:,}. "
            "Its line ends or a closing quote may have been lost. Mend or remove that record."
        )


@dataclass(frozen=True)
class Lines:
    data: bytes
    starts: Array  # of each record in `data`, and the end of the last
    offset: int | None  # of `data` in the file

    def __post_init__(self) -> None:
        if len(self.data) > LONGEST_RECORD and (lengths := np.diff(self.starts)).max() > LONGEST_RECORD:
            raise LongRecordError((self.offset or 0) + int(self.starts[lengths.argmax()]))

    @classmethod
    def of(cls, data: bytes, offset: int | None = None) -> Self:
        return cls(data, line_starts(data), offset)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def n_lines(self) -> int:
        return len(self)

    def record(self, number: int) -> bytes:
        return self.data[self.starts[number] : self.starts[number + 1]].rstrip(b"\r\n")

    def whole(self, numbers: Sequence[int]) -> Iterator[bytes]:
        return map(self.record, numbers)

    def place(self, number: int) -> tuple[int, int | None]:
        return number, None if self.offset is None else self.offset + int(self.starts[number])

    def is_unfinished(self, number: int) -> bool:
        """Only a file's last record can lack a line end."""
        return number == len(self) - 1 and not self.data.endswith((b"\n", b"\r"))


def whole_records(read: Callable[[int], bytes], n_bytes: int, last_end: Callable[[bytes], int]) -> Iterator[bytes]:
    """All that `read` gives, in pieces of about `n_bytes`. `last_end` says where some bytes' last whole record ends."""
    rest, offset = b"", 0
    while more := read(max(n_bytes, len(rest))):
        data = rest + more
        end = last_end(data)
        rest, offset = data[end:], offset + end
        if len(rest) > LONGEST_RECORD:
            raise LongRecordError(offset)
        if end:
            yield data[:end]
    if rest:
        yield rest


def read_lines(extent: Extent) -> Iterator[Lines]:
    """The lines that begin at byte `start` or later, and before `end`."""
    url, start, end, origin = extent
    with Location(url).open(ahead=range(start, end)) as stream:
        if start:
            stream.seek(start - 1)
            stream.readline(min(end - start + 1, LONGEST_RECORD + 1))
        elif origin or stream.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            stream.seek(0)
        while (offset := stream.tell()) < end and (data := _read_to_line_end(stream, _next_slice(end - offset))):
            yield Lines.of(data, origin + offset)


def _read_to_line_end(stream: IO[bytes], n_bytes: int) -> bytes:
    """Finds the end first: appending the rest of the last line would copy everything."""
    start = stream.tell()
    stream.seek(start + n_bytes - 1)
    n_bytes += max(len(stream.readline(LONGEST_RECORD + 1)) - 1, 0)
    stream.seek(start)
    return stream.read(n_bytes)


def _next_slice(remaining: int) -> int:
    return remaining // -(-remaining // SLICE_BYTES)


def line_starts(data: bytes) -> Array:
    starts = np.zeros(len(data) // 64 + 2, np.int64)
    while (count := _find_line_starts(np.frombuffer(data, np.uint8), starts)) > len(starts):
        starts = np.zeros(count, np.int64)
    return starts[:count]


@inlined
def skip_words_without(data: Array, position: int, byte: int) -> int:
    """Passes eight bytes in one step while none of them is `byte`, and never the last of `data`."""
    while position + 8 < len(data):
        others = load64(data, position) ^ ONES * np.uint64(byte)
        if (others - ONES) & ~others & ONES << np.uint64(7):
            break
        position += 8
    return position


@kernel
def _find_line_starts(data: Array, starts: Array) -> int:
    """Returns how many entries `starts` needs."""
    count, position = 1, 0
    while position < len(data):
        position = skip_words_without(data, position, 10) + 1
        if data[position - 1] == 10 or position == len(data):
            if count < len(starts):
                starts[count] = position
            count += 1
    return count
