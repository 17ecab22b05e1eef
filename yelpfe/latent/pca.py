"""scikit-learn's PCA or SparsePCA of every review's LSA vector, without holding the vectors."""

import numpy as np
from sklearn.decomposition import PCA, SparsePCA
from threadpoolctl import threadpool_limits

from yelpfe.compiled import Array
from yelpfe.errors import YelpfeError
from yelpfe.latent.matrix import Matrix
from yelpfe.latent.products import add_moments, times
from yelpfe.latent.projection import Projection
from yelpfe.store.weighting import Rows

SPARSITY = 0.1  # SparsePCA's alpha, as a share of the median singular value: a fixed one would fade as rows are added
NO_SPREAD = 1e-10


def followed_by_pca(matrix: Matrix, lsa: Projection, size: int, is_sparse: bool) -> tuple[Projection, Array]:
    """Both steps are linear, so they fold into one projection. The second's loadings come with it."""
    moments = matrix.sum_up("PCA", (lsa.width + 1,) * 2, np.float64, _add_moments, lsa.components)
    mean = moments[-1, :-1] / matrix.n_rows
    with threadpool_limits(1):  # again, as SciPy has brought a BLAS of its own
        variances, axes = np.linalg.eigh(moments[:-1, :-1] - matrix.n_rows * np.outer(mean, mean))
        if variances.max() < NO_SPREAD * matrix.n_rows:
            raise YelpfeError("These reviews all have the same vector, so PCA has nothing to find. Use more reviews.")
        spreads = np.sqrt(variances.clip(0))
        alpha = SPARSITY * np.median(spreads[-size:])
        model = SparsePCA(size, alpha=alpha, random_state=0) if is_sparse else PCA(size, svd_solver="full")
        # Both see data only through its scatter matrix, which these few centred rows share with all the reviews.
        roots = (axes * spreads).T / np.sqrt(2)
        mixing = model.fit(np.vstack([roots, -roots])).transform(np.eye(lsa.width)).reshape(lsa.width, -1)
        components, offset = lsa.components @ mixing.astype(np.float32), (-mean @ mixing).astype(np.float32)
    return Projection(lsa.columns, components, offset), model.components_.T


def _add_moments(total: Array, rows: Rows, components: Array) -> None:
    add_moments(total, times(rows, components))
