"""`export`: checks what is asked for, and hands it to the writer of its format."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal, TypeAlias, Unpack

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from yelpfe.engine import ComputeOptions, open_engine
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.exporting import npz, parquet, svmlight
from yelpfe.exporting.request import Request, Weigher
from yelpfe.location import Location, PathLike
from yelpfe.store.parquet import COUNT_COLUMNS
from yelpfe.store.table_files import check_not_stored, check_output_file, table_file
from yelpfe.store.targets import Names
from yelpfe.store.view import View, as_view
from yelpfe.store.weighting import Scheme, check_dtype, uses_idf

Format: TypeAlias = Literal["parquet", "npz", "svmlight", "csv"]

BY_SUFFIX: dict[str, Format] = {"": "parquet", ".parquet": "parquet", ".npz": "npz", ".csv": "csv"}
BY_SUFFIX |= dict.fromkeys((".svm", ".svmlight", ".libsvm"), "svmlight")
USUAL_COLUMNS = ["review_id", "user_id", "business_id", "stars", "date"]


@dataclass(frozen=True)
class Exported:
    output: str
    format: Format
    reviews: int
    columns: list[str]  # beside the terms
    weighting: Scheme | None = None  # CSV has no terms
    n_term_columns: int | None = None
    rows_file: str | None = None  # where `columns` went, if the format has no place for them


def export(
    store: PathLike | View,
    output: PathLike,
    *,
    format: Format | None = None,
    weighting: Scheme = "tfidf",
    columns: Names = None,
    label: str = "stars",
    dtype: DTypeLike | None = None,
    **compute: Unpack[ComputeOptions],
) -> Exported:
    """Write the rows of `matrix(weighting)` and some `columns` of the reviews, in bounded memory.

    The name gives the format: a folder of Parquet parts, `.npz` or `.svm`, or `.csv` for the columns alone.
    `label` is the column that starts a line of svmlight.
    """
    view, target = as_view(store), Location.of(output)
    format = _checked_format(format, target)
    names = _checked_columns(view.schema, columns, format)
    dtype = dtype or (np.float64 if uses_idf(weighting) else np.int32)
    check_dtype(weighting, dtype)
    if format == "parquet" and parquet.WEIGHTS in names:
        raise UsageError(
            f"The store has a column named {parquet.WEIGHTS}, as the export will. Leave it out of --columns."
        )
    _check_target(target, format, view.location)
    if format == "svmlight":
        _check_label(view.schema, label)
    if not any(map(len, view.tables(["stars"]))):
        raise YelpfeError("No review passes the filters, so there is nothing to export. Widen them.")
    n_parts, n_bytes, needs = view.extent
    rows_file = target.parent / f"{target.name}.rows.parquet" if format in ("npz", "svmlight") else None
    (target if format == "parquet" else target.parent).make_folder()
    with open_engine(compute) as engine:
        needs = replace(needs, writes=target) if format == "parquet" else needs
        runner = engine.runner(n_parts, n_bytes, needs, in_threads=True)
        request = Request(view, target, names, Weigher(view.weighting(weighting), dtype), label, engine, runner)
        n_rows = WRITERS[format](request)
        if rows_file:
            _write_columns(replace(request, target=rows_file), is_csv=False)
    beside = rows_file.url if rows_file else None
    if format == "csv":
        return Exported(target.url, format, n_rows, names)
    return Exported(target.url, format, n_rows, names, weighting, view.settings.n_columns, beside)


def _write_columns(request: Request, is_csv: bool = True) -> int:
    schema, n_rows = pa.schema(map(request.view.schema.field, request.columns)), 0
    with table_file(request.target, schema, is_csv=is_csv, spares_ids=False) as write:
        for table in filter(len, request.each("Exporting rows", request.columns, pa.table)):
            write(table)
            n_rows += len(table)
    return n_rows


WRITERS: dict[Format, Callable[[Request], int]] = {
    "parquet": parquet.write,
    "npz": npz.write,
    "svmlight": svmlight.write,
    "csv": _write_columns,
}


def _checked_format(format: Format | None, target: Location) -> Format:
    suffix = PurePosixPath(target.name).suffix.lower()
    if format is None and suffix not in BY_SUFFIX:
        raise UsageError(f"{target.name} does not tell the format. Add --format: {', '.join(WRITERS)}.")
    if format is not None and format not in WRITERS:
        raise UsageError(f"--format is one of {', '.join(WRITERS)}, not {format!r}.")
    return format or BY_SUFFIX[suffix]


def _checked_columns(schema: pa.Schema, columns: Names, format: Format) -> list[str]:
    fitting = [
        field.name
        for field in schema
        if field.name not in COUNT_COLUMNS and not (format == "csv" and pa.types.is_nested(field.type))
    ]
    listed = [columns] if isinstance(columns, str) else list(columns or ())
    names = [name.strip() for one in listed for name in ([one] if one in fitting else one.split(","))]
    if names == ["all"] or (not names and format == "csv"):
        return fitting
    if unknown := [name for name in names if name not in fitting]:
        raise UsageError(f"For {format}, --columns takes all or any of {', '.join(fitting)}; not {unknown[0]!r}.")
    return list(dict.fromkeys(names or USUAL_COLUMNS))


def _check_target(target: Location, format: Format, store: Location) -> None:
    if format == "parquet":
        check_not_stored(target, store)
        parquet.check_folder(target)
    else:
        check_output_file(target, store)


def _check_label(schema: pa.Schema, label: str) -> None:
    numbers = [field.name for field in schema if pa.types.is_integer(field.type) or pa.types.is_floating(field.type)]
    if label not in numbers:
        raise UsageError(f"--label takes a column of numbers ({', '.join(numbers)}), not {label!r}.")
