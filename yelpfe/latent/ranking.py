"""The top of a long array."""

import numpy as np

from yelpfe.compiled import Array


def largest(weights: Array, top: int) -> Array:
    """The positions of the largest weights that are above zero, largest first. Ties keep their order."""
    candidates = np.flatnonzero(weights > 0)
    if len(candidates) > top:
        candidates = candidates[weights[candidates] >= np.partition(weights[candidates], -top)[-top]]
    return candidates[np.argsort(-weights[candidates], kind="stable")[:top]]
