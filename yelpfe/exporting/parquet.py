"""A folder of Parquet parts, which the workers write."""

import pyarrow as pa

from yelpfe.exporting.request import Request, Weigher
from yelpfe.location import Location
from yelpfe.store.derived import DRAFT_PREFIX, drafting
from yelpfe.store.journal import check_free_for
from yelpfe.store.parquet import COUNT_COLUMNS, list_array
from yelpfe.store.parts import write_parts
from yelpfe.store.scan import rows_in

WEIGHTS = "term_weights"
RECORD = "_export.json"  # readers of Parquet pass over names that start with an underscore


def check_folder(folder: Location) -> None:
    """An earlier export may be replaced, and nothing else."""
    check_free_for(folder / RECORD, DRAFT_PREFIX)
    (folder if folder.exists() else folder.parent).check_writable()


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
    for name, values in (("term_ids", rows.positions), (WEIGHTS, rows.values)):
        column = list_array(rows.offsets, values)
        table = table.append_column(pa.field(name, column.type, nullable=False), column)
    return table
