"""Numeric columns on a common scale, by figures that come from the training rows alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from yelpfe.compiled import Array

MAX_DEVIATIONS = 4  # so that one odd value can't outweigh a review's terms
LONG_TAILED = ("n_", "word_density", "mean_word_length")


def as_numbers(columns: Mapping[str, Any], names: Sequence[str]) -> Array:
    """A row for each name, with NaN for null. Counts become logarithms."""
    rows = [np.asarray(columns[name], np.float64) for name in names]
    return np.array(
        [np.log1p(row) if name.startswith(LONG_TAILED) else row for name, row in zip(names, rows, strict=True)]
    )


def moments_of(numbers: Array, weights: Array | int = 1) -> Array:
    """For each row of `numbers`, how many are known, their sum, and the sum of their squares. These add up."""
    values = np.nan_to_num(numbers)
    return np.array([(powers * weights).sum(axis=1) for powers in (~np.isnan(numbers), values, values**2)])


@dataclass(frozen=True)
class Scaling:
    names: tuple[str, ...] = ()
    means: tuple[float, ...] = ()
    deviations: tuple[float, ...] = ()
    unit: float = 1.0  # what one standard deviation becomes

    @classmethod
    def of(cls, names: Sequence[str], moments: Array, unit: float) -> Self:
        """A column that never varies is left out."""
        means, deviations = _means_and_deviations(moments)
        kept = np.flatnonzero(deviations).tolist()
        return cls(tuple(names[i] for i in kept), tuple(means[kept].tolist()), tuple(deviations[kept].tolist()), unit)

    @classmethod
    def of_all(cls, names: Sequence[str], moments: Array, unit: float) -> Self:
        """A column that never varies is only centred."""
        means, deviations = _means_and_deviations(moments)
        return cls(tuple(names), tuple(means.tolist()), tuple(np.where(deviations, deviations, 1).tolist()), unit)

    def apply(self, columns: Mapping[str, Any], n_rows: int) -> Array:
        """A column for each name. A null counts as the mean, and so becomes 0."""
        return np.nan_to_num(self.rescale(as_numbers(columns, self.names).reshape(len(self.names), n_rows).T))

    def rescale(self, numbers: Array) -> Array:
        """`numbers` has a column for each name."""
        scaled: Array = numbers - np.array(self.means)
        scaled /= self.deviations
        scaled.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS, out=scaled)
        scaled *= self.unit
        return scaled


def _means_and_deviations(moments: Array) -> tuple[Array, Array]:
    """A deviation that is only rounding error is 0."""
    means, squares = moments[1:] / np.maximum(moments[0], 1)
    variances = squares - means**2
    return means, np.sqrt(np.where(variances > 1e-10 * squares, variances, 0))
