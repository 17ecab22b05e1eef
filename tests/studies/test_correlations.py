"""The review statistics against a target."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif

import yelpfe


@pytest.fixture(scope="module")
def reviews(store):
    return store.reviews().compute().reset_index(drop=True)


@pytest.fixture(scope="module")
def statistics(reviews):
    return reviews.loc[:, "n_words":]


@pytest.mark.parametrize(
    ("target", "numbers"),
    [
        ("stars", lambda stars: stars),
        ("five-star", lambda stars: stars == 5),
        ("polarity", lambda stars: (stars > 3).astype(float).where(stars != 3)),
    ],
)
def test_correlations_equal_those_of_pandas(store, reviews, statistics, target, numbers):
    labels = numbers(reviews.stars.astype(float))
    found = yelpfe.correlate(store, target, progress=False)
    assert found.correlations == pytest.approx(statistics.corrwith(labels).to_dict())
    assert set(found.counts.values()) == {labels.count()}
    np.testing.assert_allclose(pd.DataFrame(found.matrix), statistics[labels.notna()].corr())
    assert not {"n_words", "n_chars"} <= set(found.kept)


def test_a_business_gives_its_reviews_their_target(store, reviews, statistics, cli):
    businesses = store.businesses().set_index("business_id").loc[reviews.business_id].reset_index()
    found = yelpfe.correlate(store, "business.RestaurantsPriceRange2", progress=False)
    prices = businesses.RestaurantsPriceRange2.astype(float)
    assert found.correlations == pytest.approx(statistics.corrwith(prices).to_dict())

    burgers, italian = (pd.Series([name in own for own in businesses.categories]) for name in ("Burgers", "Italian"))
    options = ("--target", "category", "--group", "Burgers", "--against", "Italian", "--json")
    expected = statistics.corrwith(burgers.astype(float).where(burgers != italian))
    assert cli("correlate", store.location, *options).json()["correlations"] == pytest.approx(expected.to_dict())


def test_many_classes_give_the_correlation_ratio(store, reviews, statistics):
    f, _ = f_classif(statistics, reviews.business_id)
    between = f * (reviews.business_id.nunique() - 1)
    expected = np.sqrt(between / (between + len(reviews) - reviews.business_id.nunique()))
    found = yelpfe.correlate(store, "business_id", progress=False)
    assert found.measure == "eta"
    assert found.correlations == pytest.approx(dict(zip(statistics, expected, strict=True)))


def test_workers_change_nothing(dataset, store, tmp_path, monkeypatch):
    monkeypatch.setattr("yelpfe.engine.session.SMALL_JOB_TASKS", 10**9)
    monkeypatch.setattr("yelpfe.studies.correlations.ROWS_PER_TASK", 300)
    cut = yelpfe.extract(dataset, tmp_path, block_size="300kB", hash_bits=10, progress=False)
    alone = yelpfe.correlate(cut, "polarity", progress=False)
    assert yelpfe.correlate(cut, "polarity", workers=2, progress=False) == alone
    assert alone.correlations == pytest.approx(yelpfe.correlate(store, "polarity", progress=False).correlations)


def test_the_command_takes_filters(store, reviews, cli):
    found = cli("correlate", store.location, "--target", "n_words", "--since", "2018", "--json").json()
    assert "n_words" not in found["correlations"]
    assert found["counts"]["n_chars"] == (reviews.date >= "2018").sum()
    assert "Correlation with five-star being five" in cli("correlate", store.location, "--target", "five-star").stdout


def test_mistakes(store, reviews, monkeypatch):
    monkeypatch.setattr("yelpfe.studies.correlations.MAX_CLASSES", 100)
    for view, target, message in [
        (store, "mood", "Choose from"),
        (store, "review_id", "fewer classes"),
        (store.select(since="2050"), "polarity", "No review here"),
        (store.select(business=reviews.business_id[0]), "business_id", "don't vary"),
    ]:
        with pytest.raises(yelpfe.YelpfeError, match=message):
            yelpfe.correlate(view, target, progress=False)
