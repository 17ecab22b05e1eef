"""Lines of `label column:weight ...`, for LIBSVM, LIBLINEAR, XGBoost and the like."""

import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.arrow import whole
from yelpfe.exporting.request import Request, Weigher
from yelpfe.store.parquet import COUNT_COLUMNS
from yelpfe.text.strings import Strings


def write(request: Request) -> int:
    n_rows = 0
    with request.target.create() as file:
        for lines in request.each("Exporting", [request.label, *COUNT_COLUMNS], _lines, request.weigher):
            file.write(lines.data[: lines.offsets[-1]].data)
            n_rows += lines.n_strings
    return n_rows


def _lines(reviews: pa.Table, weigher: Weigher) -> Strings:
    """Arrow spells the numbers, many times faster than `dump_svmlight_file` and with every digit that they need.

    Columns count from 1. From 0, scikit-learn would shift them whenever column 0 happens to be empty.
    """
    rows = weigher(reviews)
    ids, weights, labels = (
        pc.cast(numbers, pa.string())
        for numbers in (pa.array(rows.positions + 1), pa.array(rows.values), whole(reviews[0]).cast(pa.float64()))
    )
    pairs = pa.ListArray.from_arrays(rows.offsets, pc.binary_join_element_wise(ids, weights, ":"))
    return Strings.from_arrow(
        pc.binary_join_element_wise(labels.fill_null("nan"), " ", pc.binary_join(pairs, " "), "\n", "")
    )
