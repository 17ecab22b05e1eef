"""Reading `businesses.parquet`, whichever release of yelpfe wrote it."""

import pyarrow as pa

from yelpfe.business import with_attribute_columns
from yelpfe.location import Location
from yelpfe.store.parquet import open_reader


def read_businesses(file: Location, columns: list[str] | None = None, size: int | None = None) -> pa.Table:
    """Like `read_table`, but a store from before the attribute columns has them too. The file is left as it is."""
    with open_reader(file, size) as reader:
        if columns is not None and set(columns) <= set(reader.schema_arrow.names):
            return reader.read(columns, use_threads=False)
        table = with_attribute_columns(reader.read(use_threads=False))
    return table if columns is None else table.select(columns)
