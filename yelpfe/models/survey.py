"""One look at the training rows, for the figures that scale the columns of `--with`."""

import numpy as np

from yelpfe.compiled import Array
from yelpfe.engine import Engine, Runner
from yelpfe.models.business_columns import BusinessColumns
from yelpfe.models.covariates import Covariates
from yelpfe.models.examples import Census, Source, tasks_over
from yelpfe.models.groups import OF_BUSINESS, text_columns
from yelpfe.models.scaling import Scaling, as_numbers, moments_of
from yelpfe.store.scan import Piece, rows_in

# Beside a row of terms, whose length is 1. docs/models.md says how it was chosen.
TEXT_UNIT = 0.02


def survey(engine: Engine, runner: Runner, source: Source, census: Census, groups: tuple[str, ...]) -> Covariates:
    if not groups:
        return Covariates()
    names, business_groups = text_columns(groups), tuple(group for group in groups if group in OF_BUSINESS)
    n_businesses = source.businesses.count() if business_groups else 0
    moments, n_reviews = np.zeros((3, len(names))), np.zeros(n_businesses + 1, np.int64)
    with engine.progress("Scaling columns", census.n_rows) as progress:
        for pieces, sums in runner.map(_sum_up, tasks_over(census.pieces), source, names, n_businesses):
            moments, n_reviews = moments + sums[0], n_reviews + sums[1]
            progress.advance(rows_in(pieces))
    of_text = Scaling.of(names, moments, TEXT_UNIT)
    if not business_groups:
        return Covariates(groups, of_text)
    return Covariates(groups, of_text, runner.call(BusinessColumns.fit, business_groups, source.businesses, n_reviews))


def _sum_up(pieces: list[Piece], source: Source, names: list[str], n_businesses: int) -> tuple[Array, Array]:
    """The moments of the named columns, and the rows of each business. `UNKNOWN`, being -1, takes the last place."""
    moments, n_reviews = np.zeros((3, len(names))), np.zeros(n_businesses + 1, np.int64)
    for piece in pieces:
        examples = source.training(piece, [*names, *["business_id"] * bool(n_businesses)])
        if names:
            moments += moments_of(as_numbers(examples.table, names)[:, examples.rows])
        if n_businesses:
            np.add.at(n_reviews, source.businesses.rows_of(examples.table)[examples.rows], 1)
    return moments, n_reviews
