import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize

from yelpfe.compiled import Scratch
from yelpfe.store.weighting import Weighting
from yelpfe.text.counts import Counts

N_COLUMNS = 12


@given(st.lists(st.integers(1, 9), min_size=1, max_size=4), st.integers(0, 1000))
def test_scattered_rows_are_the_weighted_rows_in_their_places(sizes, seed):
    random = np.random.default_rng(seed)
    matrices = [csr_matrix(random.poisson(0.4, (size, N_COLUMNS)).astype(np.int32)) for size in sizes]
    chosen = [np.flatnonzero(random.random(size) < 0.8) for size in sizes]
    columns, scale = random.permutation(N_COLUMNS)[:7], random.random(7)
    present = np.vstack([X.toarray()[rows] > 0 for X, rows in zip(matrices, chosen, strict=True)])
    places, scratch = random.permutation(len(present)), Scratch()
    scratch.take("values", 1000, np.float32).fill(9)  # as an earlier batch leaves it

    parts = [(Counts(X.indptr, X.indices, X.data), rows) for X, rows in zip(matrices, chosen, strict=True)]
    scattered = Weighting.of_some("presence", columns, scale, N_COLUMNS).scatter(parts, places, scratch).to_scipy()

    scattered.check_format()
    expected = normalize(present[:, columns] * scale) if len(present) else np.empty((0, 7))
    np.testing.assert_allclose(scattered.toarray()[places], expected, atol=1e-6)
