"""`similar` with a store's own reviews as queries: a hundred at once, or one by one beside scikit-learn in memory."""

import argparse
import time
from collections.abc import Callable
from statistics import median

import numpy as np

import yelpfe
from yelpfe.store.view import Store

TOP = 10


def many(store: Store, texts: list[str], workers: int) -> None:
    yelpfe.similar(store, texts[:100], workers=workers, keep_in_memory=False)


def held(store: Store, texts: list[str], workers: int) -> None:
    """Both have the reviews in memory. The peer is handed its query's vector, and looks up no text or business."""
    from sklearn.metrics.pairwise import linear_kernel

    X, ids = store.matrix(), np.concatenate([table["review_id"] for table in store.tables(["review_id"])])
    yelpfe.similar(store, texts[0], workers=workers)
    ours, matches = _timed(lambda row: [one.review_id for one in yelpfe.similar(store, texts[row], workers=workers)])
    peer, best = _timed(lambda row: _best(linear_kernel(X, X[row]).ravel()))
    n_same = sum(found == ids[rows].tolist() for found, rows in zip(matches, best, strict=True))
    print(f"a query takes {ours:.2f} s, and scikit-learn {peer:.2f} s; the same top {TOP} in {n_same} of {len(best)}")


def _best(scores: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(scores >= np.partition(scores, -TOP)[-TOP])
    return rows[np.argsort(-scores[rows], kind="stable")[:TOP]]


def _timed(search: Callable[[int], object]) -> tuple[float, list]:
    seconds, results = [], []
    for row in range(1, 10):
        start = time.perf_counter()
        results.append(search(row))
        seconds.append(time.perf_counter() - start)
    return median(seconds), results


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (many, held)}
    parser = argparse.ArgumentParser()
    parser.add_argument("--job", choices=jobs, required=True)
    parser.add_argument("store", type=yelpfe.open)
    parser.add_argument("--workers", type=int, required=True)
    arguments = parser.parse_args()
    first_texts = next(arguments.store.tables(["text"]))["text"].to_pylist()
    jobs[arguments.job](arguments.store, first_texts, arguments.workers)
