"""Results as one Parquet or CSV file, written a table at a time."""

import contextlib
from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from yelpfe.errors import UsageError
from yelpfe.location import Location
from yelpfe.store.commit import read_manifest
from yelpfe.store.manifest import MANIFEST, STORES_OWN

SUFFIXES = (".parquet", ".csv")
FORMULA_STARTS = "=+-@\t\r"
# One Yelp id in 64 begins with a dash. Such a cell can call nothing, and an apostrophe would break joins on it.
PLAIN_ID = r"^-[A-Za-z0-9_-]*$"


def check_table_file(target: Location, store: Location) -> None:
    if not target.name.lower().endswith(SUFFIXES):
        raise UsageError(f"-o takes a file that ends in {' or '.join(SUFFIXES)}, not {target.name!r}.")
    check_output_file(target, store)


def check_output_file(target: Location, store: Location) -> None:
    if target.is_folder():
        raise UsageError(f"{target} is a folder. Give -o the name of a file.")
    check_not_stored(target, store)
    target.parent.check_writable()


def check_not_stored(target: Location, store: Location, option: str = "-o") -> None:
    if any(f"{target}/".startswith(f"{store / name}/") for name in STORES_OWN):
        raise UsageError(f"{target} belongs to the store. Give {option} another name.")
    runs = read_manifest(store).runs if (store / MANIFEST).exists() else []
    if any(file["url"] == target.url for run in runs for file in run.recipe.inputs):
        raise UsageError(f"{target} is input that the store was made from. Give {option} another name.")


@contextlib.contextmanager
def table_file(
    target: Location, schema: pa.Schema, *, is_csv: bool | None = None, spares_ids: bool = True
) -> Iterator[Callable[[pa.Table], None]]:
    """A function that appends a table. The file appears when all is written. By default its name gives the format."""
    target.parent.make_folder()
    with target.create() as file:
        if target.name.lower().endswith(".csv") if is_csv is None else is_csv:
            header = _without_formulas(pa.array(schema.names)).to_pylist()
            schema = pa.schema(zip(header, schema.types, strict=True))
            with pyarrow.csv.CSVWriter(file, schema) as writer:
                yield lambda table: writer.write_table(pa.table(_cells(table, spares_ids), schema=schema))
        else:
            with pq.ParquetWriter(file, schema, use_dictionary=False) as writer:
                yield writer.write_table


def _cells(table: pa.Table, spares_ids: bool) -> list[pa.ChunkedArray]:
    return [
        _without_formulas(column, spares_ids and name.endswith("_id")) if pa.types.is_string(column.type) else column
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]


def _without_formulas(cells: pa.Array, spares_ids: bool = False) -> pa.Array:
    """An apostrophe before text that a spreadsheet would run."""
    is_formula = pc.is_in(pc.utf8_slice_codeunits(cells, 0, 1), pa.array(list(FORMULA_STARTS)))
    if spares_ids:
        is_formula = pc.and_not(is_formula, pc.match_substring_regex(cells, PLAIN_ID))
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
