"""How the store's Parquet is written and read. Every encoding here opens in pandas, DuckDB, Polars and Spark."""

import contextlib
import functools
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from yelpfe.arrow import whole
from yelpfe.compiled import Array
from yelpfe.errors import YelpfeError
from yelpfe.location import Location
from yelpfe.text.counts import Counts

COUNT_COLUMNS = ("term_ids", "term_counts")

# A page of this size is encoded and compressed without leaving the second-level cache.
PAGE_BYTES = 256 << 10
FOOTERS_KEPT = 128  # eight shards of SGD read from 96 parts at once
REMEDY = "Run the `yelpfe features` command that made the store again: it rebuilds what is lost."


def open_writer(file: IO[bytes], schema: pa.Schema) -> pq.ParquetWriter:
    numbers = [field.name for field in schema if pa.types.is_primitive(field.type)]
    return pq.ParquetWriter(
        file,
        schema,
        use_dictionary=False,
        column_encoding=_encodings(schema),
        data_page_size=PAGE_BYTES,
        write_batch_size=PAGE_BYTES // 4,  # so each plane of a page of int32 is half a block of zstd
        compression="zstd",
        compression_level=1,
        write_statistics=numbers,
        write_page_checksum=True,
    )


def _encodings(schema: pa.Schema) -> dict[str, str]:
    """Split into planes of bytes, small and ascending numbers compress best, and quickest too."""
    integers = [field.name for field in schema if pa.types.is_integer(field.type)]
    split = [*integers, "date", *(f"{name}.list.element" for name in COUNT_COLUMNS)]
    # With the lengths apart, they don't interrupt the compressor's matches.
    strings = ["review_id", "user_id", "business_id", "text"]
    return dict.fromkeys(split, "BYTE_STREAM_SPLIT") | dict.fromkeys(strings, "DELTA_LENGTH_BYTE_ARRAY")


def write_table(table: pa.Table, target: Location) -> None:
    with target.create() as file, open_writer(file, table.schema) as writer:
        writer.write_table(table, row_group_size=1 << 17)


def write_row_groups(tables: Iterable[pa.Table], target: Location) -> list[int]:
    """Each table is a row group, and their lengths are returned. Without a table there is no file."""
    lengths = []
    with contextlib.ExitStack() as open_files:
        writer = None
        for table in tables:
            writer = writer or open_files.enter_context(
                open_writer(open_files.enter_context(target.create()), table.schema)
            )
            writer.write_table(table, row_group_size=len(table))
            lengths.append(len(table))
    return lengths


@contextlib.contextmanager
def open_reader(
    file: Location, size: int | None = None, footer: pq.FileMetaData | None = None
) -> Iterator[pq.ParquetFile]:
    with (
        _damage_explained(file),
        pa.OSFile(file.url) if file.is_local else file.fs.open(file.url, "rb", cache_type="none") as stream,
    ):
        if size is not None and stream.seek(0, 2) != size:
            raise YelpfeError(f"{file} is damaged, or was replaced after the store was opened. {REMEDY}")
        yield pq.ParquetFile(stream, metadata=footer, page_checksum_verification=True, pre_buffer=not file.is_local)


def open_part(file: Location, size: int) -> contextlib.AbstractContextManager[pq.ParquetFile]:
    """A part is opened for each of its row groups, and its footer takes longer to read than a narrow column."""
    with _damage_explained(file):
        return open_reader(file, size, _footer(file, size, file.version()))


@functools.lru_cache(maxsize=FOOTERS_KEPT)
def _footer(file: Location, size: int, version: str) -> pq.FileMetaData:
    with open_reader(file, size) as reader:
        return reader.metadata


@contextlib.contextmanager
def _damage_explained(file: Location) -> Iterator[None]:
    """Any damage that shows while the file is read becomes one clear error."""
    try:
        yield
    except FileNotFoundError:
        raise YelpfeError(f"{file} is missing. {REMEDY}") from None
    except (OSError, pa.ArrowInvalid) as error:
        if getattr(error, "errno", None):  # the system's error, not Parquet's
            raise
        raise YelpfeError(f"{file} is damaged ({str(error).strip()}). {REMEDY}") from error


def read_table(file: Location, columns: list[str] | None = None, size: int | None = None) -> pa.Table:
    with open_reader(file, size) as reader:
        return reader.read(columns, use_threads=False)


def list_array(offsets: Array, values: Array) -> pa.Array:
    """Elements that can't be null need no definition levels, which would take longer to write than the values."""
    element = pa.field("element", pa.from_numpy_dtype(values.dtype), nullable=False)
    return pa.ListArray.from_arrays(offsets, values, type=pa.list_(element))


def counts_to_arrow(counts: Counts) -> dict[str, pa.Array]:
    return {name: list_array(counts.offsets, getattr(counts, name)) for name in COUNT_COLUMNS}


def counts_from_arrow(table: pa.Table) -> Counts:
    """Shares the table's memory. Without `term_counts`, which is then left unread, the ids stand in for it."""
    ids = whole(table["term_ids"])
    counts = whole(table["term_counts"]) if "term_counts" in table.column_names else ids
    offsets = ids.offsets.to_numpy() if len(ids) else np.zeros(1, np.int32)
    return Counts(offsets - offsets[0], ids.flatten().to_numpy(), counts.flatten().to_numpy())
