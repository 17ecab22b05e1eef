"""What a view tells of its businesses and users."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from sklearn.preprocessing import OrdinalEncoder

import yelpfe

VERSION_1 = Path(__file__).parents[1] / "data" / "store-v1"


def write_businesses(path, *attributes):
    records = (
        {"business_id": f"new{n}", "name": "Inn", "city": "Elm", "attributes": one} for n, one in enumerate(attributes)
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_attributes_are_typed_and_the_unreadable_counted(tmp_path):
    file = write_businesses(tmp_path / "business.json", {"HasTV": "True", "Moat": "deep"}, {"HasTV": "ask"})
    store = yelpfe.extract(file, tmp_path / "store", progress=False)
    businesses = store.businesses()
    assert businesses.HasTV.dtype == "bool[pyarrow]"
    assert businesses.HasTV.tolist() == [True, pd.NA]
    assert businesses.attributes[0]["Moat"] == "deep"
    assert store.manifest.runs[0].unreadable == {"business.attributes": 1}


def test_a_store_of_version_1_takes_an_append_of_businesses(store, tmp_path):
    copy = shutil.copytree(VERSION_1, tmp_path / "store")
    old = yelpfe.open(copy)
    before = old.all_businesses()
    assert before.schema == store.all_businesses().schema
    assert old.one_hot("attributes").matrix.shape[0] == len(before)

    yelpfe.extract(write_businesses(tmp_path / "business.json", {"WiFi": "u'paid'"}), copy, append=True, progress=False)
    after = pq.read_table(copy / "businesses.parquet")
    assert after[:-1].equals(before)
    assert after["WiFi"][-1].as_py() == "paid"


def test_a_view_has_its_own_rows_and_the_columns_of_the_store(store):
    businesses = store.businesses()
    is_kept = (businesses.city == businesses.city[0]).to_numpy()
    whole, part = store.one_hot("categories"), store.select(city=businesses.city[0]).one_hot("categories")
    assert not is_kept.all()
    assert part.names == whole.names
    assert (part.matrix != whole.matrix[is_kept]).nnz == 0


def test_codes_equal_the_ordinal_encoder_and_name_the_categories(store):
    businesses = store.businesses()
    np.testing.assert_array_equal(
        store.codes("city").values, OrdinalEncoder().fit_transform(businesses[["city"]])[:, 0]
    )
    values, names = store.codes("categories")
    named = [[names[code].removeprefix("categories=") for code in row] for row in values.to_pylist()]
    assert named == [sorted(set(row)) for row in businesses.categories]


@pytest.mark.parametrize("by", ["business", "user"])
def test_aggregates_equal_those_of_pandas(cut_store, records, by, monkeypatch):
    monkeypatch.setattr("yelpfe.store.frames.ROWS_PER_PARTITION", 800)
    monkeypatch.setattr("yelpfe.store.aggregates.PARTITIONS_PER_RESULT", 2)
    recent = records[records.date >= "2015"]
    groups = recent.assign(n_words=recent.text.str.split().map(len)).groupby(f"{by}_id")
    expected = {
        "n_reviews": groups.size(),
        "mean_stars": groups.stars.mean(),
        "std_stars": groups.stars.std(),
        **{f"total_{vote}": groups[vote].sum() for vote in ("useful", "funny", "cool")},
        "mean_words": groups.n_words.mean(),
        "first_date": groups.date.min(),
        "last_date": groups.date.max(),
    }
    found = cut_store.select(since="2015").aggregates(by).compute().sort_index()
    pd.testing.assert_frame_equal(found, pd.DataFrame(expected), check_dtype=False, check_index_type=False)


def test_aggregates_pass_over_what_is_missing(write_reviews, tmp_path):
    rows = [
        {"user_id": "u", "stars": None, "useful": None},
        {"user_id": "u", "stars": 4, "useful": 2},
        {"user_id": None},
    ]
    store = yelpfe.extract(write_reviews(tmp_path / "reviews.json", rows), tmp_path / "store", progress=False)
    found = store.aggregates("user").compute()[["n_reviews", "mean_stars", "total_useful"]]
    assert found.to_dict("index") == {"u": {"n_reviews": 2, "mean_stars": 4, "total_useful": 2}}
    assert store.select(since="2050").aggregates("user").compute().empty
    with pytest.raises(yelpfe.UsageError, match="'business' or 'user'"):
        store.aggregates("city")
