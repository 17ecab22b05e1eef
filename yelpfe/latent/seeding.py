"""Where k-means starts: groups of sampled reviews that share content words.

From random starts it finds styles instead, such as reviews that say "we" and reviews that say "you".
"""

import warnings

import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from yelpfe.compiled import Array
from yelpfe.latent.kmeans import SMALLEST_TOPIC
from yelpfe.latent.matrix import Matrix
from yelpfe.latent.products import times
from yelpfe.latent.svd import svd_in_memory
from yelpfe.store.weighting import Rows

SAMPLE_ROWS = 50_000
SPARE_DIMENSIONS, TOLERANCE = 24, 0.002
STARTS = 4


def first_centres(matrix: Matrix, content: Array, k: int, seed: int) -> Array:
    """A column for each group. `content` holds the positions of the content words."""
    random = np.random.default_rng(seed)
    sample = vstack([rows.to_scipy() for rows in matrix.sample(SAMPLE_ROWS, matrix.columns, random)], "csr")
    with threadpool_limits(1):  # OpenMP and BLAS add in another order for another number of threads
        groups = _groups(_directions(sample[:, content], k, random), k, seed)
    weights = (1 / np.bincount(groups)[groups]).astype(np.float32)
    means = csr_matrix((weights, (groups, np.arange(len(groups))))) @ sample
    centres: Array = means.T.toarray(order="C")
    return centres


def _directions(sample: csr_matrix, k: int, random: np.random.Generator) -> Array:
    """Unit LSA vectors. Unlike sparse rows, none is so far from all others that it would be a cluster by itself."""
    rows = Rows(sample.indptr, sample.indices, sample.data, sample.shape[1])
    vectors: Array = normalize(times(rows, svd_in_memory([rows], k + SPARE_DIMENSIONS, k, TOLERANCE, random)))
    return vectors


def _groups(vectors: Array, k: int, seed: int) -> Array:
    """A group that is too small takes the nearest rows that others can spare."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of fewer than k distinct rows
        kmeans = KMeans(k, n_init=STARTS, random_state=seed).fit(vectors)
    groups: Array = kmeans.labels_
    for group, centre in enumerate(kmeans.cluster_centers_):
        while (sizes := np.bincount(groups, minlength=k))[group] < SMALLEST_TOPIC:
            spare = np.flatnonzero(sizes[groups] > SMALLEST_TOPIC)
            groups[spare[np.square(vectors[spare] - centre).sum(axis=1).argmin()]] = group
    return groups
