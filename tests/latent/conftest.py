import shutil

import pytest

import yelpfe
from yelpfe.latent import matrix


@pytest.fixture(scope="package")
def parted(dataset, tmp_path_factory):
    """A store in several parts, for results to be saved in."""
    return yelpfe.extract(dataset, tmp_path_factory.mktemp("parted"), block_size="500kB", hash_bits=16, progress=False)


@pytest.fixture
def small_tasks(monkeypatch):
    """So that sums come from many tasks, as they do in a large store."""
    monkeypatch.setattr(matrix, "MIN_ROWS_PER_TASK", 1)


@pytest.fixture
def store_of(write_reviews, tmp_path):
    def make(records, **options):
        shutil.rmtree(tmp_path / "store", ignore_errors=True)
        reviews = write_reviews(tmp_path / "reviews.json", records)
        return yelpfe.extract(reviews, tmp_path / "store", **{"hash_bits": 16} | options)

    return make


@pytest.fixture(scope="session")
def sliced():
    """The matrix that results are promised for."""

    def cut(view, min_df):
        tfidf = view.matrix("tfidf")
        return tfidf[:, tfidf.getnnz(axis=0) >= min_df]

    return cut
