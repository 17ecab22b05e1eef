"""Tables that a job sets aside for a while, in Arrow's own format, which is far quicker than Parquet."""

import pyarrow as pa

from yelpfe.location import Location


def write_arrow(table: pa.Table, target: Location) -> None:
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with target.create() as file, pa.ipc.new_file(file, table.schema, options=options) as writer:
        writer.write_table(table)


def read_arrow(source: Location, columns: list[str] | None = None) -> pa.Table:
    data = source.read_bytes()
    schema = pa.ipc.open_file(data).schema
    columns = columns or schema.names
    options = pa.ipc.IpcReadOptions(use_threads=False, included_fields=list(map(schema.get_field_index, columns)))
    return pa.ipc.open_file(data, options=options).read_all().select(columns)
