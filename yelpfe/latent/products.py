"""Sparse rows times dense matrices. Unlike BLAS, these add in the same order on every machine and thread count."""

import numpy as np

from yelpfe.compiled import Array, inlined, kernel, prefetch
from yelpfe.store.weighting import Rows

FLOATS_AHEAD = 1024  # how early a row that would miss the cache is asked for
FLOATS_PER_CACHE_LINE = 16


def times(rows: Rows, matrix: Array) -> Array:
    """`rows @ matrix`, in float32."""
    product = np.zeros((len(rows.offsets) - 1, matrix.shape[1]), np.float32)
    _gather(*_arrays_of(rows), _read_only(matrix), product)
    return product


def add_transposed_times(total: Array, rows: Rows, matrix: Array) -> None:
    """`total += rows.T @ matrix`."""
    _scatter(*_arrays_of(rows), _read_only(matrix), total)


def squared_lengths(rows: Rows) -> Array:
    squares = np.zeros(len(rows.offsets) - 1)
    _add_squares(_read_only(rows.offsets), _read_only(rows.values), squares)
    return squares


def add_moments(total: Array, vectors: Array) -> None:
    """`total += V.T @ V`, where V is the vectors with a last column of ones."""
    _add_outer_products(np.column_stack([vectors, np.ones(len(vectors))]), total)


def _arrays_of(rows: Rows) -> tuple[Array, Array, Array]:
    return _read_only(rows.offsets), _read_only(rows.positions), _read_only(rows.values)


def _read_only(array: Array) -> Array:
    """As arrays from a file or a socket are. To Numba that is another type, to be compiled again."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@inlined
def _rows_ahead(width: int) -> int:
    return 1 + FLOATS_AHEAD // max(width, FLOATS_PER_CACHE_LINE)


@inlined
def _prefetch_row(cells: Array, row: int, width: int) -> None:
    for cell in range(row * width, (row + 1) * width, FLOATS_PER_CACHE_LINE):
        prefetch(cells, cell)
    prefetch(cells, (row + 1) * width - 1)  # NumPy doesn't start an array on a cache line


@kernel
def _gather(offsets: Array, positions: Array, values: Array, matrix: Array, product: Array) -> None:
    last, cells, width = np.uint64(len(positions) - 1), matrix.reshape(-1), matrix.shape[1]
    ahead = _rows_ahead(width)
    for row in range(len(product)):
        for i in range(np.uint32(offsets[row]), np.uint32(offsets[row + 1])):
            _prefetch_row(cells, positions[min(np.uint64(i + ahead), last)], width)
            at, value = np.uint32(positions[i]), values[i]
            for column in range(width):
                product[row, column] += value * matrix[at, column]


@kernel
def _scatter(offsets: Array, positions: Array, values: Array, matrix: Array, total: Array) -> None:
    last, cells, width = np.uint64(len(positions) - 1), total.reshape(-1), total.shape[1]
    ahead = _rows_ahead(width)
    for row in range(len(matrix)):
        for i in range(np.uint32(offsets[row]), np.uint32(offsets[row + 1])):
            _prefetch_row(cells, positions[min(np.uint64(i + ahead), last)], width)
            at, value = np.uint32(positions[i]), values[i]
            for column in range(width):
                total[at, column] += value * matrix[row, column]


@kernel
def _add_squares(offsets: Array, values: Array, squares: Array) -> None:
    for row in range(len(squares)):
        total = 0.0
        for i in range(np.uint32(offsets[row]), np.uint32(offsets[row + 1])):
            total += np.float64(values[i]) ** 2
        squares[row] = total


@kernel
def _add_outer_products(vectors: Array, total: Array) -> None:
    for row in range(len(vectors)):
        for first in range(len(total)):
            value = vectors[row, first]
            for second in range(len(total)):
                total[first, second] += value * vectors[row, second]
