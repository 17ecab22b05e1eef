"""Results as one Parquet or CSV file, written a table at a time."""

import contextlib
from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from yelpfe.errors import UsageError
from yelpfe.location import Location

SUFFIXES = (".parquet", ".csv")
FORMULA_START = r"^[=+@\t\r-]"
# One Yelp id in 64 begins with a dash. Such a cell can call nothing, and an apostrophe would break joins on it.
PLAIN_ID = r"^-[A-Za-z0-9_-]*$"


def check_table_file(target: Location) -> None:
    if not target.name.lower().endswith(SUFFIXES):
        raise UsageError(f"-o takes a file that ends in {' or '.join(SUFFIXES)}, not {target.name!r}.")
    if target.is_folder():
        raise UsageError(f"{target} is a folder. Give -o the name of a file.")


@contextlib.contextmanager
def table_file(target: Location, schema: pa.Schema) -> Iterator[Callable[[pa.Table], None]]:
    """A function that appends a table. The file appears when all is written."""
    target.parent.make_folder()
    with target.create() as file:
        if target.name.lower().endswith(".csv"):
            with pyarrow.csv.CSVWriter(file, schema) as writer:
                yield lambda table: writer.write_table(_without_formulas(table))
        else:
            with pq.ParquetWriter(file, schema, use_dictionary=False) as writer:
                yield writer.write_table


def _without_formulas(table: pa.Table) -> pa.Table:
    """An apostrophe before text that a spreadsheet would run."""
    for number, field in enumerate(table.schema):
        if pa.types.is_string(field.type):
            cells = table[number]
            escaped = pc.replace_substring_regex(cells, FORMULA_START, r"'\0", max_replacements=1)
            table = table.set_column(
                number, field, pc.if_else(pc.match_substring_regex(cells, PLAIN_ID), cells, escaped)
            )
    return table
