"""One look at the training rows, for the figures that scale the columns of `--with`."""

import numpy as np

from yelpfe.compiled import Array
from yelpfe.engine import Engine, Runner
from yelpfe.models.business_columns import BusinessColumns
from yelpfe.models.covariates import Covariates
from yelpfe.models.examples import Census, Source, tasks_over
from yelpfe.models.groups import OF_BUSINESS, text_columns
from yelpfe.models.lanes import Stretch, spread
from yelpfe.models.options import Training
from yelpfe.models.scaling import Scaling, as_numbers, moments_of
from yelpfe.models.vectors import Vectors
from yelpfe.store.scan import Piece, rows_in

# Beside a row of terms, whose length is 1. docs/models.md says how they were chosen.
TEXT_UNIT = 0.02
VECTOR_UNIT = 0.02
SIZE_WITHOUT_TERMS = 2  # multiplies every unit
FLAGS_FOR_A_FOREST = 200  # the commonest: its columns are dense
ROWS_FOR_VECTORS = 50_000


def survey(
    engine: Engine, runner: Runner, source: Source, census: Census, options: Training, vectors: Vectors
) -> Covariates:
    if not (groups := options.groups):
        return Covariates()
    size = 1 if options.uses_terms else SIZE_WITHOUT_TERMS
    names, business_groups = text_columns(groups), tuple(group for group in groups if group in OF_BUSINESS)
    n_businesses = source.businesses.count() if business_groups else 0
    moments, n_reviews = np.zeros((3, len(names))), np.zeros(n_businesses + 1, np.int64)
    with engine.progress("Scaling columns", census.n_rows) as progress:
        for pieces, sums in runner.map(_sum_up, tasks_over(census.pieces), source, names, n_businesses):
            moments, n_reviews = moments + sums[0], n_reviews + sums[1]
            progress.advance(rows_in(pieces))
    of_business = BusinessColumns()
    if business_groups:
        max_flags = FLAGS_FOR_A_FOREST if options.is_forest else None
        of_business = runner.call(BusinessColumns.fit, business_groups, source.businesses, n_reviews, size, max_flags)
    of_vectors = _scale_vectors(runner, source, census, vectors, size * VECTOR_UNIT) if vectors.inputs else Scaling()
    return Covariates(groups, Scaling.of(names, moments, size * TEXT_UNIT), of_business, of_vectors, vectors)


def _scale_vectors(runner: Runner, source: Source, census: Census, vectors: Vectors, unit: float) -> Scaling:
    tasks = tasks_over(spread(census.pieces, ROWS_FOR_VECTORS))
    moments = [found for _, found in runner.map(_vector_moments, tasks, source, runner.share(vectors))]
    return Scaling.of_all(vectors.group_of_column, np.sum(moments, axis=0), unit)


def _vector_moments(stretches: list[Stretch], source: Source, vectors: Vectors) -> Array:
    moments = np.zeros((3, len(vectors.group_of_column)))
    for stretch in stretches:
        table, rows, _ = source.along(stretch, vectors.inputs)
        moments += moments_of(vectors.of_stored(table.take(rows)).T.astype(np.float64))
    return moments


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
