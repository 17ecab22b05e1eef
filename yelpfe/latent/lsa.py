"""Fits LSA: iterate on a sample in memory, then on every review until the singular values settle."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from threadpoolctl import threadpool_limits

from yelpfe.compiled import Array
from yelpfe.engine import Engine, Runner
from yelpfe.errors import UsageError
from yelpfe.latent.columns import Columns
from yelpfe.latent.matrix import Matrix, check_options, open_matrix
from yelpfe.latent.projection import Projection
from yelpfe.latent.svd import add_gram_product, converge, svd_in_memory
from yelpfe.store.view import View

Then: TypeAlias = Literal["pca", "sparse-pca"]

MAX_COLUMNS = 100_000  # unless a `min_df` is given
MAX_CELLS = 1 << 25  # fewer still for very many components
THEN_COMPONENTS = 10
SAMPLE_ROWS, SAMPLE_COLUMNS = 50_000, 20_000
TOLERANCE = 0.003  # about as close as TruncatedSVD comes with n_iter=10
ROUGH_TOLERANCE = 0.008


@dataclass(frozen=True)
class LsaSettings:
    components: int = 100
    min_df: int | None = None
    then: Then | None = None
    then_components: int | None = None
    seed: int = 0
    own_idf: bool = False  # from the view's rows, not the store's: then no other row has any part in the result

    def __post_init__(self) -> None:
        check_options(self.seed, components=self.components, min_df=self.min_df, then_components=self.then_components)
        if self.then not in (None, *get_args(Then)):
            raise UsageError(f"--then takes {' or '.join(get_args(Then))}, not {self.then!r}.")
        if self.then_components and not self.then:
            raise UsageError("--then-components is the size of a second step. Name that with --then.")
        if (self.then_components or 0) > self.components:
            raise UsageError(f"--then-components can't be more than the {self.components} --components.")

    @property
    def width(self) -> int:
        """Spare vectors make the last components settle sooner. A multiple of 32 suits vector instructions."""
        return -(-(self.components + max(10, self.components // 4)) // 32) * 32


class Lsa(NamedTuple):
    projection: Projection
    singular_values: Array
    loadings: Array | None  # of the second step: a row for each LSA component, a column for each of its own
    matrix: Matrix


def fit_projection(engine: Engine, runner: Runner, view: View, settings: LsaSettings) -> Projection:
    """Saves nothing. There are fewer components than asked for if the matrix has a lower rank."""
    return fit_lsa(engine, runner, view, settings).projection


def fit_lsa(engine: Engine, runner: Runner, view: View, settings: LsaSettings) -> Lsa:
    max_columns = min(MAX_COLUMNS, MAX_CELLS // settings.width)
    matrix = open_matrix(engine, runner, view, settings.min_df, max_columns, settings.own_idf)
    width = min(settings.width, 2 * min(matrix.n_rows, len(matrix.columns)))  # twice the rank is sure to span it
    matrix.check_room_for(width)
    with threadpool_limits(1):  # BLAS adds in another order for another number of threads
        estimate = converge(
            _first_basis(matrix, width, settings), _on_every_row(matrix), settings.components, TOLERANCE
        )
        components = _largest_positive(estimate.vectors[:, : settings.components])
        projection, loadings = Projection(matrix.columns, components, np.zeros(components.shape[1], np.float32)), None
        if settings.then:
            from yelpfe.latent.pca import followed_by_pca

            size = min(settings.then_components or THEN_COMPONENTS, projection.width)
            projection, loadings = followed_by_pca(matrix, projection, size, settings.then == "sparse-pca")
    return Lsa(projection, estimate.values[: settings.components], loadings, matrix)


def _first_basis(matrix: Matrix, width: int, settings: LsaSettings) -> Array:
    """From a sample's commonest columns, which hold nearly all of the leading components."""
    random, common = np.random.default_rng(settings.seed), matrix.commonest(max(SAMPLE_COLUMNS, width))
    sample = matrix.sample(SAMPLE_ROWS, Columns(matrix.columns.kept[common], matrix.columns.idf), random)
    # Steps on a sample are only worth many if they are much cheaper than passes.
    tolerance = TOLERANCE if matrix.n_rows > 2 * SAMPLE_ROWS else ROUGH_TOLERANCE
    found = svd_in_memory(sample, width, settings.components, tolerance, random)
    basis = np.zeros((len(matrix.columns), found.shape[1]), np.float32)
    basis[common] = found
    return basis


def _on_every_row(matrix: Matrix) -> Callable[[Array], Array]:
    titles = (f"LSA, pass {number}" for number in itertools.count(1))
    return lambda basis: matrix.sum_up(next(titles), basis.shape, np.float32, add_gram_product, basis)


def _largest_positive(vectors: Array) -> Array:
    """A singular vector's sign is arbitrary. This is scikit-learn's choice."""
    signs = np.where(vectors.max(axis=0) >= -vectors.min(axis=0), np.float32(1), np.float32(-1))
    flipped: Array = vectors * signs
    return flipped
