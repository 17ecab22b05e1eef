import numpy as np
import pytest

import yelpfe
from tests.contract.planted import VISITS
from yelpfe import YelpfeError
from yelpfe.recommenders import evaluation, storage
from yelpfe.recommenders.answers import Question
from yelpfe.recommenders.recommender import METHODS


def is_latest(review):
    return review["date"].startswith(f"2020-01-{VISITS}")


@pytest.fixture(scope="module")
def town(planted_records, build):
    return build(*planted_records)


@pytest.fixture(scope="module")
def evaluated(town):
    return yelpfe.recommend(town, evaluate=True)


def test_scores_are_those_of_the_lists_of_an_earlier_store(planted_records, build):
    reviews, businesses = planted_records
    reviews = [one for one in reviews if "-Ayr-1" in one["user_id"]]
    evaluated = yelpfe.recommend(build(reviews, businesses), evaluate=True)
    earlier = build([one for one in reviews if not is_latest(one)], businesses)
    yelpfe.recommend(earlier, "anyone")
    for method in METHODS:
        question = Question(storage.load(earlier, seed=0), method, 20, np.ones(len(businesses), bool), is_local=True)
        gains = []
        for review in filter(is_latest, reviews):
            listed = [one.business_id for one in question.for_user(review["user_id"])]
            gains.append(sum(1 / np.log2(at) for at, one in enumerate(listed, 2) if one == review["business_id"]))
        quality = evaluated.methods[method]
        assert (quality.recall_at_20, quality.ndcg_at_20) == pytest.approx((np.mean(np.sign(gains)), np.mean(gains)))


def test_nothing_of_a_held_out_review_reaches_a_method(planted_records, build, evaluated):
    reviews, businesses = planted_records
    changed = [one | {"stars": 1, "text": "pizza sushi taco"} if is_latest(one) else one for one in reviews]
    summed = [one | {"stars": number % 5 + 1, "review_count": number} for number, one in enumerate(businesses)]
    assert yelpfe.recommend(build(changed, summed), evaluate=True) == evaluated


def test_personal_methods_find_the_planted_tastes(evaluated):
    recalls = {name: quality.recall_at_20 for name, quality in evaluated.methods.items()}
    assert recalls.pop("popular") < 0.5
    assert set(recalls.values()) == {1}


def test_blocks_and_tasks_change_nothing(town, evaluated, monkeypatch):
    monkeypatch.setattr(evaluation, "SCORES_PER_BLOCK", 1000)
    monkeypatch.setattr(evaluation, "USERS_PER_TASK", 50)
    assert yelpfe.recommend(town, evaluate=True) == evaluated


def test_a_sample_of_users_is_announced(town, cli, monkeypatch):
    monkeypatch.setattr(evaluation, "MAX_SCORES", 120 * 50)
    assert "a random 50 of 240 users" in cli("recommend", town.location, "--evaluate").stdout


def test_a_city_scores_those_whose_latest_review_is_there(town):
    assert yelpfe.recommend(town.select(city="Ayr"), evaluate=True).users == 120


def test_users_need_two_places(build):
    store = build([{"user_id": f"u{number % 4}", "business_id": f"b{number % 2}"} for number in range(6)])
    with pytest.raises(YelpfeError, match="nothing to hold out"):
        yelpfe.recommend(store, evaluate=True)


def test_nothing_that_users_wrote_after_the_view_reaches_a_method(planted_records, build, evaluated):
    reviews, businesses = planted_records
    elsewhere = {"Ayr": "b-pizza-Bath-0", "Bath": "b-pizza-Ayr-0"}
    later = [
        one
        | {"review_id": f"later-{number}", "business_id": elsewhere[one["user_id"].split("-")[2]], "date": "2024-01-01"}
        for number, one in enumerate(filter(is_latest, reviews))
    ]
    assert yelpfe.recommend(build(reviews + later, businesses).select(until="2020"), evaluate=True) == evaluated


def test_a_liking_that_was_revised_outside_the_view_is_no_reason(planted_records, build):
    reviews, businesses = planted_records
    user = reviews[0]["user_id"]
    revised = [one | {"stars": 1, "date": "2024-01-01"} for one in reviews if one["user_id"] == user]
    found = yelpfe.recommend(build(reviews + revised, businesses).select(until="2020"), user, seed=np.int64(1))
    assert {one.method for one in found} == {"popular"}


def test_most_reviewed_stands_for_a_business(town):
    assert yelpfe.recommend(town, like="most-reviewed") == yelpfe.recommend(town, like=town.most_reviewed())
