"""A folder of Parquet parts, which the workers write."""

import pyarrow as pa

from yelpfe.errors import YelpfeError
from yelpfe.exporting.request import Request, Weigher
from yelpfe.location import Location
from yelpfe.store.commit import CLUTTER, unfinished_jobs
from yelpfe.store.derived import drafting
from yelpfe.store.manifest import WORK
from yelpfe.store.parquet import COUNT_COLUMNS, list_array
from yelpfe.store.parts import write_parts
from yelpfe.store.scan import rows_in

RECORD = "_export.json"  # readers of Parquet pass over names that start with an underscore


def check_folder(folder: Location) -> None:
    """An earlier export may be replaced, and nothing else."""
    if folder.exists() and not folder.is_folder():
        raise YelpfeError(f"{folder} is a file, and a Parquet export is a folder of parts. Give -o another name.")
    others = [child.name for child in folder.children() if child.name not in {WORK, *CLUTTER}]
    if (others or (folder / WORK).exists()) and not _is_export(folder, others):
        raise YelpfeError(f"{folder} holds other things ({', '.join(others[:3]) or WORK}). Give -o a new folder.")


def _is_export(folder: Location, names: list[str]) -> bool:
    """Whole, or stopped before its commit. An unfinished store has only `_work/` too, but with jobs in it."""
    return RECORD in names if names else not unfinished_jobs(folder)


def write(request: Request) -> int:
    view, weighting = request.view, request.weigher.weighting
    with (
        drafting(view, "export", request.target / RECORD) as (draft, commit),
        request.engine.progress("Exporting", rows_in(view.pieces)) as progress,
    ):
        columns, weigher = [*request.columns, *COUNT_COLUMNS], request.runner.share(request.weigher)
        n_rows = write_parts(request.runner, progress, view, draft.folder, columns, _with_weights, weigher)
        commit({"weighting": weighting.scheme, "n_columns": len(weighting.scale), "settings": view.settings.to_json()})
    return n_rows


def _with_weights(reviews: pa.Table, weigher: Weigher) -> pa.Table:
    rows, table = weigher(reviews), reviews.drop_columns(list(COUNT_COLUMNS))
    for name, values in (("term_ids", rows.positions), ("term_weights", rows.values)):
        column = list_array(rows.offsets, values)
        table = table.append_column(pa.field(name, column.type, nullable=False), column)
    return table
