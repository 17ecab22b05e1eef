"""`evaluate`, against pandas and SciPy."""

import numpy as np
import pytest
from scipy.stats import binomtest

import yelpfe
from yelpfe.models.intervals import effective_rows


@pytest.fixture(scope="module")
def predicted(trained):
    frame = yelpfe.predict(trained).to_pandas()
    frame = frame.merge(trained.businesses()[["business_id", "city", "state", "categories"]], on="business_id")
    return frame.assign(year=frame.date.dt.year, right=frame.prediction == frame.stars, category=frame.categories)


@pytest.mark.parametrize("by", ["state", "year", "category"])
def test_groups_equal_a_group_by(trained, predicted, by):
    expected = predicted[predicted.is_test].explode(by).groupby(by).right.agg(["size", "sum"])
    groups = {group.value: group for group in yelpfe.evaluate(trained, by=by).groups if group.value is not None}
    assert groups.keys() == set(expected.index)
    for value, (n, right) in expected.iterrows():
        group, interval = groups[value], binomtest(right, n).proportion_ci(method="wilson")
        assert (group.scores.test_rows, group.scores.accuracy) == (n, right / n)
        assert (group.accuracy_low, group.accuracy_high) == pytest.approx(tuple(interval), abs=1e-9)


def test_overall_scores_and_overlap(cli, trained, predicted):
    assert yelpfe.evaluate(trained).overall.scores == yelpfe.load_model(trained.location.url).scores
    document = cli("evaluate", trained.location.url, "--by", "city,year", "--json").json()
    assert sum(group["test_rows"] for group in document["groups"]) == 2 * document["test_rows"]
    for key, column in (("users", "user_id"), ("businesses", "business_id")):
        test, training = (set(predicted[column][predicted.is_test == side]) for side in (True, False))
        assert document[key] == {"in_test": len(test), "also_in_training": len(test & training)}
    assert "By year" in cli("evaluate", trained.location.url, "--by", "year").stdout


def test_overlap_follows_the_filters_of_training(own_store, predicted):
    state = predicted.state[0]
    yelpfe.train(own_store.select(state=state, since="2010", sample=1), model="nb")
    known = predicted[(predicted.state == state) & (predicted.year >= 2010) & ~predicted.is_test].business_id
    expected = len(set(known) & set(predicted.business_id[predicted.is_test]))
    assert yelpfe.evaluate(own_store).businesses.also_in_training == expected


def test_appended_rows_are_test_rows(store_of, write_reviews, tmp_path):
    store = store_of(["Fine."] * 20)
    yelpfe.train(store, test_size=0)
    with pytest.raises(yelpfe.YelpfeError, match="no test rows"):
        yelpfe.evaluate(store)
    later = write_reviews(tmp_path / "later.json", [{"review_id": f"new{n}"} for n in range(9)])
    result = yelpfe.evaluate(yelpfe.extract(later, store.location.url, append=True).last_append())
    assert (result.overall.scores.test_rows, result.users.also_in_training) == (9, 7)


def test_spellings_merge_and_rows_without_a_value_are_a_group(store_with_businesses):
    businesses = [{"city": "St. Louis", "categories": "Bars, Bars"}, {"city": "Saint Louis"}]
    store = store_with_businesses([{"date": f"{2019 + n % 2}-01-01"} for n in range(60)], businesses)
    yelpfe.train(store, split="2020")
    groups = yelpfe.evaluate(store, by=["city", "category"]).groups
    found = [(group.value, group.scores.test_rows) for group in groups]
    assert found == [("St. Louis", 20), (None, 10), ("Bars", 10), (None, 20)]


def test_clusters_that_agree_within_count_once_each():
    assert effective_rows(np.full(20, 10), np.tile([0, 10], 10)) == 20
    assert effective_rows(np.full(20, 10), np.full(20, 5)) == 200


def test_wrong_dimensions(cli, trained, store_of):
    assert cli("evaluate", trained.location.url, "--by", "colour").status == 2
    store = store_of(["Fine."] * 20)
    yelpfe.train(store)
    with pytest.raises(yelpfe.YelpfeError, match="business file"):
        yelpfe.evaluate(store, by="city")
