"""What models must be able to find in invented data."""

import re
from pathlib import Path

import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline

from yelpfe.synthetic import generate


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return generate(tmp_path_factory.mktemp("invented"), reviews=10_000).directory


@pytest.fixture(scope="module")
def businesses(folder: Path) -> pd.DataFrame:
    return pd.read_json(folder / "yelp_academic_dataset_business.json", lines=True)


@pytest.fixture(scope="module")
def reviews(folder: Path, businesses: pd.DataFrame) -> pd.DataFrame:
    reviews = pd.read_json(folder / "yelp_academic_dataset_review.json", lines=True)
    return reviews.merge(businesses[["business_id", "state", "categories"]], on="business_id")


def test_text_predicts_stars_imperfectly_and_word_pairs_help(reviews: pd.DataFrame) -> None:
    train, test = reviews[:7_000], reviews[7_000:]

    def accuracy(longest_ngram: int) -> float:
        vectorizer = TfidfVectorizer(ngram_range=(1, longest_ngram), min_df=2)
        model = make_pipeline(vectorizer, SGDClassifier(loss="log_loss", alpha=2e-5, random_state=0))
        return float(model.fit(train.text, train.stars).score(test.text, test.stars))

    assert 0.6 < accuracy(1) < accuracy(2) < 0.75


def test_negation_turns_a_word_around(reviews: pd.DataFrame) -> None:
    def mean_stars(phrase: str) -> float:
        return float(reviews.stars[reviews.text.str.contains(phrase)].mean())

    assert mean_stars("was not good") < 3 < mean_stars("was good")
    assert mean_stars("was bad") < 3 < mean_stars("was not bad")


def test_text_is_shaped_like_real_reviews(reviews: pd.DataFrame) -> None:
    assert reviews.text.str.len().mean() == pytest.approx(570, rel=0.05)
    assert 0.1 < reviews.text.str.contains("\n").mean() < 0.7
    assert 0.1 < reviews.text.map(str.isascii).mean() < 0.9


def test_the_vocabulary_keeps_growing(reviews: pd.DataFrame) -> None:
    half, whole = (len(set(re.findall(r"\w+", " ".join(texts)))) for texts in (reviews.text[:5_000], reviews.text))
    assert whole > 1.4 * half


def test_dishes_follow_the_kind_of_business(reviews: pd.DataFrame) -> None:
    categories = reviews.categories[reviews.text.str.contains("ribeye")]
    assert len(categories) > 100
    assert categories.str.contains("Steakhouses").all()
    assert categories.str.contains("Restaurants").all()


def test_steakhouses_open_later_than_burger_places(businesses: pd.DataFrame) -> None:
    def mean_opening_hour(category: str) -> float:
        weeks = businesses.hours[businesses.categories.str.contains(category)].dropna()
        return float(weeks.map(lambda week: int(week["Friday"].split(":")[0])).mean())

    assert mean_opening_hour("Steakhouses") > mean_opening_hour("Burgers") + 3


def test_users_have_a_home_and_a_taste(reviews: pd.DataFrame) -> None:
    visits = reviews.assign(pizza=reviews.categories.str.contains("Pizza"))
    previous = visits.groupby("user_id")[["state", "pizza"]].shift().dropna()
    following = visits.loc[previous.index]
    assert (following.state == previous.state).mean() > 0.8
    assert following.pizza[previous.pizza.astype(bool)].mean() > 2 * visits.pizza.mean()


def test_businesses_have_the_quirks_of_real_ones(businesses: pd.DataFrame) -> None:
    attribute_values = {value for attributes in businesses.attributes.dropna() for value in attributes.values()}
    assert {"u'free'", "'free'", "None", "True"} <= attribute_values
    assert any(value.startswith("{'garage': ") for value in attribute_values)
    assert {"St. Louis", "Saint Louis", "Tampa", "Philadelphia"} <= set(businesses.city)
    assert businesses.hours.isna().any()
    assert any(week.get("Monday") == "0:0-0:0" != week["Tuesday"] for week in businesses.hours.dropna())
    assert not businesses.categories.str.contains("Restaurants").all()
