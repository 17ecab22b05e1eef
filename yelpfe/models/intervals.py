"""95% confidence intervals for an accuracy."""

import math
from statistics import NormalDist

from yelpfe.compiled import Array

Z = NormalDist().inv_cdf(0.975)


def wilson(share: float, n: float) -> tuple[float, float]:
    """Wilson's score interval, which holds up for small groups and for shares near 0 or 1."""
    centre = share + Z**2 / (2 * n)
    spread = Z * math.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2))
    low, high = ((centre + sign * spread) / (1 + Z**2 / n) for sign in (-1, 1))
    return max(0.0, min(low, share)), min(1.0, max(high, share))


def effective_rows(rows: Array, right: Array) -> float:
    """How many independent rows would tell as much as these clusters do, going by the cluster-robust variance."""
    n_clusters, n = len(rows), int(rows.sum())
    share = int(right.sum()) / n
    squares = float(((right - share * rows) ** 2).sum())
    if n_clusters == 1 or share in (0, 1):  # no variance to go by
        return n_clusters
    variance = n_clusters / (n_clusters - 1) * squares / n**2
    return min(n, max(n_clusters, share * (1 - share) / variance)) if variance else n
