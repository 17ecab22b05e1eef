"""What every form of file provides: runs of records, and the rows that they parse to."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from yelpfe.location import Location
from yelpfe.sources.cells import Column
from yelpfe.sources.layout import Layout
from yelpfe.sources.streams import Stream

# The unit of all later work, and of a Parquet row group: a sixth of a block. More takes memory and saves no time.
SLICE_BYTES = 5_400_000


class Records(Protocol):
    """Some records as the file has them, numbered from 0."""

    @property
    def n_lines(self) -> int: ...

    def whole(self, numbers: Sequence[int]) -> Iterable[bytes]: ...

    def place(self, number: int) -> tuple[int, int | None]:
        """The lines before a record in this run, and its offset in the file."""


class Rows(NamedTuple):
    """A blank record is neither a row nor a failure."""

    records: Records
    columns: dict[str, Column]  # by the file's own names
    numbers: Sequence[int]  # the record of each row
    failures: dict[int, str]  # record -> why it is no row


class Extent(NamedTuple):
    """Where a block's records are."""

    url: str
    start: int  # in bytes or in row groups
    end: int
    origin: int = 0  # the offset in the input of a spooled file's first byte


class Form(ABC):
    """A frozen dataclass of plain values, so that it can be written down and sent."""

    @property
    def lines_before(self) -> int:
        """Of titles and headers."""
        return 0

    def extents(self, file: Location, size: int, block_size: int) -> list[Extent] | None:
        """The blocks of a plain file, or None if it can only be read from the start."""
        return None

    @abstractmethod
    def slices(self, stream: Stream, n_bytes: int, layout: Layout) -> Iterator[bytes]:
        """The whole file, in pieces that end where a record does. Any run of them is a file for `read`."""

    @abstractmethod
    def read(self, extent: Extent, layout: Layout) -> Iterator[Rows]: ...
