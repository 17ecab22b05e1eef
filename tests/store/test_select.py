from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

import yelpfe
from yelpfe import UsageError, YelpfeError
from yelpfe.store.split import Split

DATES = ["2019-12-31 23:59:59", "2020-01-01 00:00:00", "2020-01-31 23:59:59", "2020-02-01 00:00:00", None, "2021-01-01"]


@pytest.fixture(scope="module")
def small(tmp_path_factory, write_reviews, layouts):
    """Review `rN` is of business `bN`, on `DATES[N]`."""
    folder = tmp_path_factory.mktemp("small")
    reviews = write_reviews(folder / "in.json", [{"business_id": f"b{n}", "date": day} for n, day in enumerate(DATES)])
    return yelpfe.extract([reviews, layouts / "businesses" / "2022.json"], folder / "store")


def ids(view):
    return [name for table in view.tables(["review_id"]) for name in table["review_id"].to_pylist()]


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ({"city": None}, [0, 1, 2, 3, 4, 5]),
        ({"city": "LAS VEGAS"}, [0, 1]),
        ({"city": ["Tampa", "montréal"]}, [3, 5]),
        ({"category": "restaurants"}, [0, 1, 2, 5]),
        ({"category": "Beer, Wine & Spirits"}, [3]),
        ({"city": "Las Vegas", "category": ["Burgers", "Pizza"]}, [1]),
        ({"business": "b4"}, [4]),
        ({"business": pd.Series(["b1", "b2"])}, [1, 2]),
        ({"business": np.array(["b1", "b2"]), "city": "Las Vegas"}, [1]),
        ({"since": "2020"}, [1, 2, 3, 5]),
        ({"until": 2020}, [0, 1, 2, 3]),
        ({"until": "2019-12"}, [0]),
        ({"since": "2020-01", "until": "2020-01"}, [1, 2]),
        ({"until": date(2020, 1, 31)}, [0, 1, 2]),
        ({"until": datetime(2020, 1, 1)}, [0, 1]),
        ({"since": "2020-01-01T02:00+02:00"}, [1, 2, 3, 5]),
        ({"sample": 1}, [0, 1, 2, 3, 4, 5]),
    ],
    ids=str,
)
def test_filters(small, filters, kept):
    view = small.select(**filters)
    assert ids(view) == [f"r{n}" for n in kept]
    assert len(view) == len(kept)


def test_a_view_of_a_view_passes_both_filters(small):
    view = small.select(category="Restaurants").select(city=["Las Vegas", "Reno"]).select(since="2020")
    assert ids(view) == ["r1"]
    assert view.businesses()["business_id"].tolist() == ["b0", "b1"]
    assert len(small) == 6


def test_state(cut_store, records):
    businesses = cut_store.businesses()
    state = businesses["state"].iloc[0]
    expected = records[records["business_id"].isin(businesses["business_id"][businesses["state"] == state])]
    assert 0 < len(expected) < len(records)
    assert ids(cut_store.select(state=state.lower())) == expected["review_id"].tolist()


@pytest.mark.parametrize("filters", [{"since": "2100"}, {"business": "nobody"}], ids=str)
def test_an_empty_view_reads_as_empty(small, filters):
    view = small.select(**filters)
    assert view.matrix().shape == (0, 2**20)
    assert view.reviews().compute().empty
    assert list(view.batches(shuffle=True)) == []
    assert view.train_test(max_terms=5).X_train.shape[0] == 0


def test_a_sample_depends_on_the_ids_and_the_seed_alone(store, cut_store):
    sample = ids(store.select(sample=0.2))
    assert len(sample) == pytest.approx(600, abs=80)
    assert sample == ids(cut_store.select(sample=0.2)) != ids(store.select(sample=0.2, seed=1))
    assert set(sample) < set(ids(store.select(sample=0.4)))


def test_a_sample_is_independent_of_the_split(store):
    data = store.select(sample=0.2).train_test(test_size=0.2, max_terms=5)
    assert len(data.y_test) / (len(data.y_train) + len(data.y_test)) == pytest.approx(0.2, abs=0.06)


def test_a_misspelled_name_gets_a_suggestion(small):
    with pytest.raises(YelpfeError, match="Did you mean 'Tampa'"):
        small.select(city="Tanpa")


def test_a_city_needs_the_business_file(tmp_path, write_reviews):
    store = yelpfe.extract(write_reviews(tmp_path / "in.json", ["Fine."]), tmp_path / "store")
    with pytest.raises(YelpfeError, match="business file"):
        store.select(city="Tampa")


@pytest.mark.parametrize(
    "filters",
    [{"town": "Reno"}, {"business": []}, {"sample": 0}, {"sample": 1.5}, {"since": "May"}, {"until": "2020-13"}],
    ids=str,
)
def test_impossible_filters_are_refused(small, filters):
    with pytest.raises(UsageError, match=next(iter(filters))):
        small.select(**filters)


@pytest.mark.parametrize("since", [None, "2020"])
def test_the_most_reviewed_business_is_found_among_the_rows_that_pass(cut_store, records, since, monkeypatch):
    monkeypatch.setattr("yelpfe.store.view.ROWS_COUNTED_TOGETHER", 700)
    passing = records[records.date >= (since or "2000")]
    top = passing.business_id.value_counts().sort_index().idxmax()
    view = cut_store.select(business="most-reviewed", since=since)
    assert ids(view) == passing.review_id[passing.business_id == top].tolist()


def test_no_business_is_the_most_reviewed_without_reviews_or_a_store(small, dataset, tmp_path):
    with pytest.raises(YelpfeError, match="none is the most-reviewed"):
        small.select(business="most-reviewed", since="2030")
    with pytest.raises(UsageError, match="only in a store"):
        yelpfe.extract(dataset, tmp_path / "store", business="most-reviewed")


@pytest.mark.parametrize("by", ["review", "user", "2019"])
def test_training_rows_are_those_of_train_test(cut_store, by):
    view = cut_store.select(sample=0.5)
    stars = np.concatenate([table["stars"] for table in view.training_rows(Split(by)).tables(["stars"])])
    assert stars.tolist() == view.train_test(split=by, max_terms=5).y_train.tolist()
