"""Randomized SVD by subspace iteration, which sees a matrix X only through the product X.T @ (X @ Q)."""

from typing import NamedTuple

import numpy as np

from yelpfe.compiled import Array
from yelpfe.latent.products import add_transposed_times, times
from yelpfe.store.weighting import Rows

NOISE = 1e-6  # in float32, an eigenvalue that is a smaller share of the largest can't be told from zero
ROWS_AT_A_TIME = 4096


class Estimate(NamedTuple):
    vectors: Array  # the right singular vectors, as columns
    values: Array  # descending; never above the true ones, and fewer than asked for if the rank is lower
    gains: Array  # the share by which each value is above that of the basis it came from


def add_gram_product(total: Array, rows: Rows, basis: Array) -> None:
    add_transposed_times(total, rows, times(rows, basis))


def improve(basis: Array, product: Array) -> Estimate:
    """The SVD of P.T @ X, where P is an orthonormal basis of X @ basis, given only product = X.T @ X @ basis.

    P has a row for each review, and is never formed: with basis.T @ product = W L W.T, X.T @ P is product @ W L^-1/2.
    """
    before, rotation = _eigen(_inner(basis, product))
    whitening = rotation / np.sqrt(before)
    after, rotation = _eigen(whitening.T @ _inner(product, product) @ whitening)
    vectors = product @ (whitening @ rotation / np.sqrt(after)).astype(np.float32)
    return Estimate(vectors, np.sqrt(after), np.sqrt(after / before[: len(after)]) - 1)


def svd_in_memory(sample: list[Rows], width: int, n_iterations: int, random: np.random.Generator) -> Array:
    """Up to `width` right singular vectors."""
    basis = np.zeros((sample[0].width, width), np.float32)
    for rows in sample:  # random mixtures of rows are half an iteration ahead of random vectors
        add_transposed_times(basis, rows, random.standard_normal((len(rows.offsets) - 1, width), np.float32))
    squares, rotation = _eigen(_inner(basis, basis))
    basis = basis @ (rotation / np.sqrt(squares)).astype(np.float32)
    for _ in range(n_iterations):
        product = np.zeros_like(basis)
        for rows in sample:
            add_gram_product(product, rows, basis)
        basis = improve(basis, product).vectors
    return basis


def _inner(left: Array, right: Array) -> Array:
    """`left.T @ right` in float64, without a float64 copy of either."""
    total = np.zeros((left.shape[1], right.shape[1]))
    for first in range(0, len(left), ROWS_AT_A_TIME):
        some = left[first : first + ROWS_AT_A_TIME].astype(np.float64)
        total += some.T @ (some if right is left else right[first : first + ROWS_AT_A_TIME].astype(np.float64))
    return total


def _eigen(symmetric: Array) -> tuple[Array, Array]:
    """The eigenvalues that are more than noise, largest first, and their vectors."""
    values, vectors = np.linalg.eigh((symmetric + symmetric.T) / 2)
    kept = np.flatnonzero(values > NOISE * values.max(initial=0))[::-1]
    return values[kept], vectors[:, kept]
