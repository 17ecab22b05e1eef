import json

import pandas as pd
import pytest

import yelpfe
from yelpfe import UsageError, YelpfeError


def test_an_append_equals_one_run_over_everything(halves, store, tmp_path, assert_same_store):
    yelpfe.extract(halves[0], tmp_path / "store", block_size="500KB")
    grown = yelpfe.extract(halves[1], tmp_path / "store", append=True, block_size="500KB")
    assert_same_store(grown, store)
    summary = yelpfe.info(grown)
    assert (summary.last_append.added, summary.last_append.skipped, summary.skipped) == (1500, 200, 205)
    assert summary.read == summary.reviews + summary.businesses + summary.skipped
    assert (grown.matrix() != store.matrix()).nnz == 0


def test_repeating_an_append_changes_nothing(halves, tmp_path):
    first = yelpfe.extract(halves[0], tmp_path / "store", append=True)
    once = yelpfe.extract(halves[1], tmp_path / "store", append=True)
    assert len(first) < len(once)
    assert yelpfe.extract(halves[1], tmp_path / "store", append=True).manifest == once.manifest
    assert yelpfe.extract(halves[0], tmp_path / "store").manifest == once.manifest


def test_appending_only_known_reviews_adds_none(halves, tmp_path):
    before = yelpfe.extract(halves[0], tmp_path / "store").terms()
    after = yelpfe.extract(halves[0], tmp_path / "store", append=True)
    assert (len(after), len(after.last_append()), yelpfe.info(after).last_append.skipped) == (1500, 0, 1500)
    pd.testing.assert_frame_equal(after.terms(), before)


def test_an_append_takes_the_stores_settings_and_refuses_others(halves, dataset, tmp_path, assert_same_store, cli):
    settings = {"ngrams": (1, 3), "hash_bits": 12, "keep_case": True}
    yelpfe.extract(halves[0], tmp_path / "store", **settings)
    refused = cli("features", halves[1], "-o", tmp_path / "store", "--append", "--ngrams", "1-2")
    assert (refused.status, "--ngrams differs" in refused.stderr) == (1, True)
    assert cli("features", halves[1], "-o", tmp_path / "store", "--append").status == 0
    assert_same_store(yelpfe.open(tmp_path / "store"), yelpfe.extract(dataset, tmp_path / "whole", **settings))
    with pytest.raises(UsageError, match="Choose one"):
        yelpfe.extract(halves[1], tmp_path / "store", append=True, overwrite=True)


def test_a_store_of_one_city_stays_one(halves, dataset, store, tmp_path):
    reviews, businesses = "yelp_academic_dataset_review.json", dataset / "yelp_academic_dataset_business.json"
    city = store.businesses().city.mode()[0]
    yelpfe.extract([halves[0] / reviews, businesses], tmp_path / "store", city=city)
    grown = yelpfe.extract(halves[1] / reviews, tmp_path / "store", append=True)
    assert (
        grown.reviews().review_id.compute().tolist() == store.select(city=city).reviews().review_id.compute().tolist()
    )


def test_each_runs_rejects_and_kept_columns_stay(write_reviews, tmp_path):
    for name in ("old", "new"):
        file = write_reviews(tmp_path / f"{name}.json", [{"review_id": name, "label": name}])
        file.write_text(f"{file.read_text()}{name} junk\n")
    yelpfe.extract(tmp_path / "old.json", tmp_path / "store", keep="label")
    grown = yelpfe.extract(tmp_path / "new.json", tmp_path / "store", append=True)
    assert grown.reviews().label.compute().tolist() == ["old", "new"]
    kept = [json.loads(file.read_text())["record"] for file in (tmp_path / "store" / "rejected").iterdir()]
    assert sorted(kept) == ["new junk", "old junk"]


def test_predict_new_scores_the_last_append(halves, tmp_path):
    store = yelpfe.extract(halves[0], tmp_path / "store")
    model = yelpfe.train(store, model="nb")
    with pytest.raises(YelpfeError, match="Nothing has been appended"):
        yelpfe.predict(store, new=True)
    grown = yelpfe.extract(halves[1], tmp_path / "store", append=True)
    new = grown.reviews().compute().iloc[1500:]

    unseen = yelpfe.predict(grown, new=True)
    assert unseen.to_pandas().review_id.tolist() == new.review_id.tolist()
    assert unseen.to_pandas().prediction.tolist() == model.predict(new.text).tolist()
    assert unseen.scores.test_rows == 1500

    yelpfe.train(grown, model="nb")
    assert 200 < yelpfe.predict(grown, new=True).scores.test_rows < 400


def test_reviews_whose_id_a_spreadsheet_mangled_are_told_apart_by_text(write_reviews, tmp_path):
    for name, texts in (("old", ["Soup."]), ("new", ["Soup.", "Bread."])):
        file = write_reviews(tmp_path / f"{name}.json", [{"review_id": "#NAME?", "text": text} for text in texts])
        store = yelpfe.extract(file, tmp_path / "store", append=True)
    assert store.reviews().text.compute().tolist() == ["Soup.", "Bread."]


def test_field_names_carry_over_and_labels_may_be_absent(tmp_path):
    (tmp_path / "old.json").write_text('{"text": "Soup.", "rating": 2, "label": "ham"}\n')
    (tmp_path / "new.json").write_text('{"text": "Bread.", "rating": 4}\n')
    yelpfe.extract(tmp_path / "old.json", tmp_path / "store", field={"stars": "rating"}, keep="label")
    reviews = yelpfe.extract(tmp_path / "new.json", tmp_path / "store", append=True).reviews().compute()
    assert (reviews.stars.tolist(), reviews.label.isna().tolist()) == ([2, 4], [False, True])
