"""Randomized SVD by subspace iteration, which sees a matrix X only through the product X.T @ (X @ Q)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from yelpfe.compiled import Array
from yelpfe.latent.products import add_transposed_times, times
from yelpfe.store.weighting import Rows

NOISE = 1e-6  # in float32, an eigenvalue that is a smaller share of the largest can't be told from zero
MAX_STEPS = 16
SHIFT = 0.7  # as a share of the smallest eigenvalue found
ROWS_AT_A_TIME = 4096


class Estimate(NamedTuple):
    vectors: Array  # the right singular vectors, as columns
    values: Array  # descending; never above the true ones, and fewer than asked for if the rank is lower
    gains: Array  # the share by which each value is above that of the basis it came from


def add_gram_product(total: Array, rows: Rows, basis: Array) -> None:
    add_transposed_times(total, rows, times(rows, basis))


def converge(basis: Array, multiply: Callable[[Array], Array], n_wanted: int, tolerance: float) -> Estimate:
    """Until no wanted singular value gains more than the share `tolerance` in a step.

    `basis` is orthonormal, and `multiply(Q)` is X.T @ X @ Q. A plain step damps the smallest of the unwanted
    directions. Every other step is shifted, to damp the largest.
    """
    for step in range(MAX_STEPS):
        product = multiply(basis)
        estimate = _improve(basis, product)
        if np.abs(estimate.gains[:n_wanted]).max(initial=0) <= tolerance:
            break
        shift = np.float32(SHIFT * estimate.values[-1] ** 2)
        basis = _orthonormal(product - shift * basis) if step % 2 else estimate.vectors
    return estimate


def svd_in_memory(
    sample: list[Rows], width: int, n_wanted: int, tolerance: float, random: np.random.Generator
) -> Array:
    """An orthonormal basis of up to `width` vectors, which spans the leading right singular vectors."""

    def multiply(basis: Array) -> Array:
        product = np.zeros_like(basis)
        for rows in sample:
            add_gram_product(product, rows, basis)
        return product

    mixtures = np.zeros((sample[0].width, width), np.float32)
    for rows in sample:  # random mixtures of rows are half a step ahead of random vectors
        add_transposed_times(mixtures, rows, random.standard_normal((len(rows.offsets) - 1, width), np.float32))
    found = converge(_orthonormal(mixtures), multiply, n_wanted, tolerance).vectors
    if (n_lacking := width - found.shape[1]) == 0:
        return found
    # What the sample came from may have a higher rank than it has.
    return _orthonormal(np.hstack([found, random.standard_normal((len(found), n_lacking), np.float32)]))


def _improve(basis: Array, product: Array) -> Estimate:
    """The SVD of P.T @ X, where P is an orthonormal basis of X @ basis, given only product = X.T @ X @ basis.

    P has a row for each review, and is never formed: with basis.T @ product = W L W.T, X.T @ P is product @ W L^-1/2.
    """
    before, rotation = _eigen(_inner(basis, product))
    whitening = rotation / np.sqrt(before)
    after, rotation = _eigen(whitening.T @ _inner(product, product) @ whitening)
    vectors = product @ (whitening @ rotation / np.sqrt(after)).astype(np.float32)
    return Estimate(vectors, np.sqrt(after), np.sqrt(after / before[: len(after)]) - 1)


def _orthonormal(vectors: Array) -> Array:
    gram = _inner(vectors, vectors)
    scale = 1 / np.sqrt(np.diag(gram).clip(np.finfo(np.float32).tiny))  # so that a short vector is not taken for noise
    squares, rotation = _eigen(gram * np.outer(scale, scale))
    basis: Array = vectors @ (scale[:, None] * rotation / np.sqrt(squares)).astype(np.float32)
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
