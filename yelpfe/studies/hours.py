"""`hours`: what opening hours tell of the kind of business."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.business.hours import HOURS_COLUMNS
from yelpfe.compiled import Array
from yelpfe.engine import ComputeOptions, open_engine
from yelpfe.errors import YelpfeError
from yelpfe.location import PathLike
from yelpfe.store.categories import category_groups, category_names, in_categories
from yelpfe.store.filters import is_in
from yelpfe.store.scan import Piece, Scan, in_groups, rows_in
from yelpfe.store.view import View, as_view
from yelpfe.studies.hours_chart import chart_file, save_chart
from yelpfe.studies.hours_classifier import CrossValidation, cross_validate
from yelpfe.studies.moments import Moments, as_floats
from yelpfe.studies.ranking import REDUNDANT_FROM, Ranking, check_threshold, rank

ROWS_PER_TASK = 500_000


@dataclass(frozen=True, repr=False)
class HoursStudy(Ranking):
    """The target is 1 for a business in `group`, and 0 for one in `against`."""

    group: tuple[str, ...]
    against: tuple[str, ...]
    n_group: int
    n_against: int
    n_in_both: int  # left out
    n_without_hours: int  # of those in one group
    classifier: CrossValidation | None  # None if a group has too few businesses with hours
    chart: str


def hours(
    store: PathLike | View,
    group: str | Iterable[str],
    against: str | Iterable[str],
    *,
    output: PathLike | None = None,
    redundant_from: float = REDUNDANT_FROM,
    seed: int = 0,
    **compute: Unpack[ComputeOptions],
) -> HoursStudy:
    """Compare the opening hours of two groups of categories. The chart goes to `output`, or else into the store."""
    check_threshold(redundant_from)
    view, group, against = as_view(store), category_names(group), category_names(against)
    seed %= 2**32  # as NumPy and scikit-learn want it
    file = chart_file(view, output, [group, against, seed])
    everyone = view.all_businesses(["business_id", "categories", *HOURS_COLUMNS])
    # Names are looked up in the whole store: a city without steakhouses is no misspelling.
    sides = category_groups(everyone, group, against)
    is_in_view = _is_in_view(view, everyone["business_id"], compute)
    is_in_both = is_in_view & (sides < 0) & in_categories(everyone, group)
    is_studied = is_in_view & (sides >= 0)
    table, sides = everyone.select(HOURS_COLUMNS).filter(is_studied), sides[is_studied]
    has_hours = table["has_hours"].to_numpy()
    _check_both_sides(sides[has_hours], group, against)

    values = as_floats(table)
    save_chart(table, sides, (against, group), file, view.manifest.fingerprint, seed)
    return HoursStudy(
        **vars(rank(HOURS_COLUMNS, Moments.of(np.column_stack([values, sides])), redundant_from)),
        group=group,
        against=against,
        n_group=int((sides == 1).sum()),
        n_against=int((sides == 0).sum()),
        n_in_both=int(is_in_both.sum()),
        n_without_hours=int((~has_hours).sum()),
        classifier=cross_validate(values[has_hours], sides[has_hours], seed),
        chart=file.url,
    )


def _check_both_sides(sides: Array, group: tuple[str, ...], against: tuple[str, ...]) -> None:
    for side, names, others in ((1, group, against), (0, against, group)):
        if side not in sides:
            raise YelpfeError(
                f"No business with opening hours is in {' or '.join(names)} and not in {' or '.join(others)}. "
                "Choose other categories, or drop a filter."
            )


def _is_in_view(view: View, ids: pa.ChunkedArray, compute: ComputeOptions) -> Array:
    """A filter on dates, or a sample, keeps the businesses that still have a review."""
    kept = view.keeps_businesses() & _is_first(ids)
    with open_engine(compute) as engine:
        is_cut = rows_in(view.pieces) < view.manifest.reviews
        if not is_cut and not any(one.chooses_among_reviews for one in view.scan.filters):
            return kept
        if not view.pieces:
            raise YelpfeError(f"--since, --until and --sample choose reviews, and {view.location} has none. Drop them.")
        is_reviewed = np.zeros(len(ids), bool)
        tasks = in_groups(view.pieces, ROWS_PER_TASK)
        for _, reviewed in engine.runner(*view.extent).map(_reviewed_businesses, tasks, view.scan):
            is_reviewed |= is_in(ids, reviewed)
    return kept & is_reviewed


def _is_first(ids: pa.ChunkedArray) -> Array:
    """A business that the input listed twice would be on both sides of a fold."""
    first_rows = pc.index_in(ids, ids.combine_chunks())
    is_first: Array = first_rows.to_numpy() == np.arange(len(ids))
    return is_first


def _reviewed_businesses(pieces: list[Piece], scan: Scan) -> pa.Array:
    return pa.concat_tables(scan.read(piece, ["business_id"]) for piece in pieces)["business_id"].unique()
