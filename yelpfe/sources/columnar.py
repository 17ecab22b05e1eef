"""Parquet. Tasks read row groups; a file whose groups are too large for a task is spooled as Arrow streams."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from yelpfe.arrow import whole
from yelpfe.errors import YelpfeError
from yelpfe.location import Location
from yelpfe.sources.form import SLICE_BYTES, Extent, Form, Rows
from yelpfe.sources.layout import Layout, Record
from yelpfe.sources.rejects import NOT_UTF8
from yelpfe.sources.streams import STEP_BYTES, Stream

MAGIC = b"PAR1"
SAMPLED_ROWS = 2000
LARGEST_GROUP = 4  # in blocks
BINARY = pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary
WITHOUT_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


@dataclass(frozen=True)
class _Table:
    table: pa.Table

    @property
    def n_lines(self) -> int:
        return len(self.table)

    def whole(self, numbers: Sequence[int]) -> Iterator[bytes]:
        rows = _as_python(self.table) if numbers else []  # Arrow's `take` does not know every type
        return (orjson.dumps(rows[number], default=str) for number in numbers)

    def place(self, number: int) -> tuple[int, int | None]:
        return number, None


@dataclass(frozen=True)
class Parquet(Form):
    row_bytes: int  # in memory. A file's own sizes say little: repeated values are stored once.

    def extents(self, file: Location, size: int, block_size: int) -> list[Extent] | None:
        with file.open() as stream, open_parquet(stream, file.url) as reader:
            sizes = [reader.metadata.row_group(n).num_rows * self.row_bytes for n in range(reader.num_row_groups)]
        if max(sizes, default=0) > LARGEST_GROUP * block_size:
            return None
        extents, start, total = [], 0, 0
        for end, group_bytes in enumerate(sizes, 1):
            total += group_bytes
            if total >= block_size or end == len(sizes):
                extents.append(Extent(file.url, start, end))
                start, total = end, 0
        return extents

    def slices(self, stream: Stream, n_bytes: int, layout: Layout) -> Iterator[bytes]:
        with stream.seekable_file() as file, open_parquet(file, stream.origin.file.url) as reader:
            for batch in reader.iter_batches(self._rows_in(n_bytes), use_threads=False):
                sink = pa.BufferOutputStream()
                with pa.ipc.new_stream(sink, batch.schema) as writer:
                    writer.write_batch(batch)
                yield sink.getvalue()

    def read(self, extent: Extent, layout: Layout) -> Iterator[Rows]:
        for table in self._tables(extent):
            table.validate(full=True)  # Parquet's reader does not check that text is UTF-8
            columns = {name: _plain(table[name]) for name in layout.columns if name in table.column_names}
            failures = {row: NOT_UTF8 for column in columns.values() for row in _undecodable(column)}
            numbers: Sequence[int] = range(len(table))
            if failures:
                numbers = [row for row in numbers if row not in failures]
                columns = {name: column.take(pa.array(numbers, pa.int64())) for name, column in columns.items()}
            yield Rows(_Table(table), columns, numbers, failures)

    def _tables(self, extent: Extent) -> Iterator[pa.Table]:
        with Location(extent.url).open() as file:
            is_spooled = file.read(len(MAGIC)) != MAGIC
            file.seek(0)
            if is_spooled:
                while file.tell() < extent.end:
                    yield pa.ipc.open_stream(file).read_all()
                return
            with open_parquet(file, extent.url) as reader:
                groups = range(extent.start, extent.end)
                yield from map(pa.table, reader.iter_batches(self._rows_in(SLICE_BYTES), groups, use_threads=False))

    def _rows_in(self, n_bytes: int) -> int:
        return max(n_bytes // self.row_bytes, 1)


def sample_parquet(file: IO[bytes], name: str) -> tuple[Parquet, list[Record]]:
    with open_parquet(file, name) as reader:
        batch = next(reader.iter_batches(SAMPLED_ROWS, use_threads=False), None)
        table = reader.schema_arrow.empty_table() if batch is None else pa.table(batch)
        row_bytes = sum(_plain(column).nbytes for column in table.columns) // max(len(table), 1)
        return Parquet(max(row_bytes, 1)), [dict.fromkeys(table.column_names), *_as_python(table)]


@contextlib.contextmanager
def open_parquet(file: IO[bytes], name: str) -> Iterator[pq.ParquetFile]:
    """With a buffer, pages are read as they are needed and not a column at a time."""
    file.seek(-len(MAGIC), 2)
    if file.read() != MAGIC:
        raise YelpfeError(f"{name} looks incomplete: Parquet's index at its end is missing. Download or copy it again.")
    try:
        yield pq.ParquetFile(file, buffer_size=STEP_BYTES, pre_buffer=False)
    except (OSError, pa.ArrowException, UnicodeError) as error:
        if getattr(error, "errno", None):  # the system's error, not Parquet's
            raise
        raise YelpfeError(f"{name} is damaged ({str(error).strip()}). Download or copy it again.") from error


def _plain(column: pa.ChunkedArray) -> pa.Array:
    array = whole(column)
    if array.type in WITHOUT_VIEWS:
        return array.cast(WITHOUT_VIEWS[array.type])
    if array.type == pa.uuid():
        return pa.array([value and str(value) for value in array.to_pylist()], pa.string())
    return array.dictionary_decode() if pa.types.is_dictionary(array.type) else array


def _undecodable(column: pa.Array) -> list[int]:
    """Some writers store text as plain bytes, which may be anything."""
    if not any(is_kind(column.type) for is_kind in BINARY):
        return []
    cells = enumerate(column.to_pylist())
    return [row for row, cell in cells if cell and cell.decode(errors="ignore").encode() != cell]


def _as_python(table: pa.Table) -> list[Record]:
    """Moments become text: Python's own have no nanoseconds and fewer years."""
    columns = [column.cast(pa.string()) if pa.types.is_temporal(column.type) else column for column in table.columns]
    rows: list[Record] = pa.table(columns, table.column_names).to_pylist(maps_as_pydicts="lossy")
    return rows
