"""Stores to train in, and ways to force each of the default model's paths."""

import json
import shutil

import pytest

import yelpfe
from yelpfe.models import sgd


@pytest.fixture
def own_store(store, tmp_path):
    return yelpfe.open(shutil.copytree(store.location.url, tmp_path / "store"))


@pytest.fixture(scope="session")
def trained(store, tmp_path_factory):
    """A store with the models `default` and `nb`. Tests share it."""
    copy = yelpfe.open(shutil.copytree(store.location.url, tmp_path_factory.mktemp("trained") / "store"))
    yelpfe.train(copy)
    yelpfe.train(copy, model="nb", name="nb")
    return copy


@pytest.fixture(scope="session")
def rows(trained):
    """The store's reviews in order, with `is_test` of the default split."""
    frame = trained.reviews()[["review_id", "text", "stars", "date"]].compute().reset_index(drop=True)
    return frame.astype({"stars": int}).assign(is_test=yelpfe.predict(trained).to_pandas().is_test)


@pytest.fixture(scope="session")
def records(dataset):
    return [json.loads(line) for line in (dataset / "yelp_academic_dataset_review.json").read_bytes().splitlines()]


@pytest.fixture
def store_of(write_reviews, tmp_path_factory):
    """`store_of(records, **options)` is a new store of those reviews."""

    def make(records, **options):
        folder = tmp_path_factory.mktemp("made")
        return yelpfe.extract(write_reviews(folder / "reviews.json", records), folder / "store", **options)

    return make


@pytest.fixture(params=["in memory", "streamed", "sharded"])
def sgd_path(request, monkeypatch):
    """Sends a few thousand rows down each path. The calling process makes the choice, so it holds on a cluster too."""
    if request.param != "in memory":
        monkeypatch.setattr(sgd, "ROWS_IN_MEMORY", 0)
    if request.param == "sharded":
        monkeypatch.setattr(sgd, "count_shards", lambda n_rows: 2)
        monkeypatch.setattr(sgd, "ROWS_FOR_WEIGHTING", 1500)
    return request.param


@pytest.fixture
def store_with_businesses(write_reviews, tmp_path_factory):
    """`store_with_businesses(reviews, businesses)`. Each business is some fields, and its id is `b0`, `b1` and on."""

    def make(reviews, businesses):
        folder = tmp_path_factory.mktemp("joined")
        usual = {"name": "Place", "city": "Ayr", "state": "PA", "is_open": 1, "categories": None, "hours": None}
        records = (usual | {"business_id": f"b{number}"} | fields for number, fields in enumerate(businesses))
        (folder / "businesses.json").write_text("".join(json.dumps(record) + "\n" for record in records))
        inputs = [write_reviews(folder / "reviews.json", reviews), folder / "businesses.json"]
        return yelpfe.extract(inputs, folder / "store")

    return make
