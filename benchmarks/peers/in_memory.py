"""scikit-learn's TruncatedSVD or KMeans, in memory, on the columns that yelpfe's result in the store used.

Loading the matrix is no part of the peer's work, so `load` does only that: subtract its time.
"""

import argparse

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from threadpoolctl import threadpool_limits

import yelpfe
from yelpfe.store.view import Store


def load(store: Store, columns: np.ndarray | None = None) -> csr_matrix:
    """In float32, as yelpfe computes: that is the quicker type for the peers too."""
    tfidf = store.matrix("tfidf", dtype=np.float32)
    return tfidf[:, np.arange(tfidf.shape[1]) if columns is None else columns]


def svd(store: Store) -> None:
    ours = yelpfe.load_reduction(store)
    model = TruncatedSVD(len(ours.singular_values), n_iter=10, random_state=0)
    model.fit_transform(load(store, ours.projection.columns.kept))
    errors = ours.singular_values / model.singular_values_ - 1
    print(f"yelpfe's singular values differ by {errors.min():+.2%} to {errors.max():+.2%}")


def kmeans(store: Store) -> None:
    ours = yelpfe.load_topics(store)
    model = KMeans(len(ours.topics), random_state=0).fit(load(store, ours.columns))
    print(f"yelpfe's inertia differs by {ours.inertia / model.inertia_ - 1:+.2%}")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (load, svd, kmeans)}
    parser = argparse.ArgumentParser()
    parser.add_argument("--job", choices=jobs, required=True)
    parser.add_argument("store", type=yelpfe.open)
    parser.add_argument("--workers", type=int, required=True)
    arguments = parser.parse_args()
    with threadpool_limits(arguments.workers):
        jobs[arguments.job](arguments.store)
