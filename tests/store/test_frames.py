import json
from collections import Counter

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import yelpfe


@pytest.fixture
def reviews(cut_store, monkeypatch):
    monkeypatch.setattr("yelpfe.store.frames.ROWS_PER_PARTITION", 700)
    frame = cut_store.reviews()
    assert frame.npartitions > 2
    return frame


def test_reviews_are_the_input_in_order(reviews, records):
    frame = reviews.compute()
    assert frame.dtypes.to_dict() == reviews.dtypes.to_dict()
    for name in records:
        assert frame[name].tolist() == records[name].tolist(), name


def test_list_columns_stay_lists_and_match_the_matrix(reviews, counts):
    frame = reviews[["term_ids", "term_counts"]].compute()
    np.testing.assert_array_equal(np.concatenate(frame["term_ids"].tolist()), counts.indices)
    np.testing.assert_array_equal(np.concatenate(frame["term_counts"].tolist()), counts.data)


def test_projections(reviews, records):
    assert len(reviews) == len(records)
    assert reviews["stars"].sum().compute() == records["stars"].sum()
    assert list(reviews[["text", "stars"]].compute()) == ["text", "stars"]
    assert reviews[reviews["stars"] == 1]["text"].compute().tolist() == records.query("stars == 1")["text"].tolist()


def test_group_by(reviews, records):
    means = reviews.groupby("stars")["n_chars"].mean().compute()
    assert means.to_dict() == pytest.approx(records["text"].str.len().groupby(records["stars"]).mean().to_dict())


def test_describe(reviews, records):
    summary = reviews.describe().compute()
    assert summary["stars"][["count", "min", "max"]].tolist() == [len(records), 1, 5]
    assert summary["stars"]["mean"] == pytest.approx(records["stars"].mean())


def test_a_missing_value_changes_no_type(tmp_path, write_reviews, reviews):
    file = write_reviews(tmp_path / "in.json", [{"stars": 1}, {"stars": None, "date": None}, {"stars": 3}])
    frame = yelpfe.extract(file, tmp_path / "store").reviews()
    assert frame.compute().dtypes.to_dict() == reviews.dtypes.to_dict()
    assert frame["stars"].describe().compute()[["count", "mean"]].tolist() == [2, 2]


def test_reviews_join_their_businesses(reviews, records, cut_store):
    businesses = cut_store.businesses()[["business_id", "city"]]
    joined = reviews[["business_id"]].merge(businesses, on="business_id")["city"].compute()
    assert Counter(joined) == Counter(records.merge(businesses, on="business_id")["city"])


def test_two_views_in_one_graph_stay_apart(cut_store, records):
    early, late = (cut_store.select(**period).reviews() for period in ({"until": "2018"}, {"since": "2019"}))
    assert sorted(dd.concat([early, late])["review_id"].compute()) == sorted(records["review_id"])


def test_businesses_are_the_input_in_order(cut_store, dataset):
    given = list(map(json.loads, (dataset / "yelp_academic_dataset_business.json").read_bytes().splitlines()))
    businesses = cut_store.businesses()
    for name in ("business_id", "name", "city", "postal_code", "stars", "review_count"):
        assert businesses[name].tolist() == [business[name] for business in given]
    assert businesses["has_hours"].tolist() == [bool(business["hours"]) for business in given]
    assert businesses["attributes"].tolist() == [business["attributes"] or {} for business in given]


def test_words_are_exact_and_commonest_first(cut_store, records):
    tokens = records["text"].map(cut_store.vectorizer().set_params(ngram_range=(1, 1)).build_analyzer())
    words = pd.read_parquet((cut_store.location / "words.parquet").url).set_index("word")
    assert words.index.is_unique
    assert words["count"].is_monotonic_decreasing
    assert words["count"].to_dict() == Counter(token for row in tokens for token in row)
    assert words["doc_freq"].to_dict() == Counter(token for row in tokens for token in set(row))


@pytest.mark.parametrize(
    "read", [pd.read_parquet, lambda path: dd.read_parquet(path).compute()], ids=["pandas", "dask"]
)
def test_the_parts_open_without_yelpfe(cut_store, records, counts, read):
    frame = read((cut_store.location / "reviews").url)
    assert frame["review_id"].tolist() == records["review_id"].tolist()
    assert list(frame["term_ids"].iloc[-1]) == counts[-1].indices.tolist()
