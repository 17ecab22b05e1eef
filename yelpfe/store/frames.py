"""A scan as pandas and Dask data frames."""

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa

from yelpfe.business.attribute_names import ATTRIBUTE_TYPES
from yelpfe.store.scan import Piece, Scan, in_groups

ROWS_PER_PARTITION = 40_000
# NumPy has no null for these. They stay Arrow: Dask's `describe` and `quantile` fail on pandas' own Int32.
NULLABLE = (pa.int32(), pa.int64(), pa.bool_())


def to_pandas(table: pa.Table) -> pd.DataFrame:
    """Types follow the schema, never the values, so that all batches agree. Dask would turn plain lists to strings."""
    frame = table.to_pandas(types_mapper=lambda kind: pd.ArrowDtype(kind) if pa.types.is_list(kind) else None)
    for field in table.schema:
        if field.nullable and field.type in NULLABLE:
            frame[field.name] = pd.arrays.ArrowExtensionArray(table[field.name])
    return frame


def businesses_to_pandas(table: pa.Table) -> pd.DataFrame:
    """The attribute columns are mostly null, and keep their types all the same."""
    attributes = list(ATTRIBUTE_TYPES)
    others = table.drop_columns(attributes).to_pandas(maps_as_pydicts="lossy")
    return pd.concat([others, to_pandas(table.select(attributes))], axis=1)


def to_dask(scan: Scan, pieces: list[Piece], schema: pa.Schema) -> dd.DataFrame:
    # A partition's pieces travel in a class of their own: Dask would look for tasks inside a list of tuples.
    partitions = [_Partition(scan, group, schema) for group in in_groups(pieces, ROWS_PER_PARTITION)]
    meta = to_pandas(schema.empty_table())
    frame: dd.DataFrame = dd.from_map(_read_partition, partitions or [_Partition(scan, [], schema)], meta=meta)
    return frame


class _Partition:
    def __init__(self, scan: Scan, pieces: list[Piece], schema: pa.Schema) -> None:
        self.scan, self.pieces, self.schema = scan, pieces, schema


def _read_partition(partition: _Partition, columns: list[str] | None = None) -> pd.DataFrame:
    """Dask passes `columns` when it needs only some."""
    columns = partition.schema.names if columns is None else columns
    tables = [partition.scan.read(piece, columns or ["review_id"]) for piece in partition.pieces]
    return to_pandas(pa.concat_tables(tables) if tables else partition.schema.empty_table())[columns]
