"""The rules that hold for every method."""

import pytest

import yelpfe
from tests.contract.planted import cuisine_of
from yelpfe import UsageError, YelpfeError
from yelpfe.recommenders.recommender import METHODS

PERSONAL = METHODS[1:]
CLOSED = "b-sushi-Ayr-14"


def review(user, business, stars, date="2020-02-01"):
    return {"user_id": user, "business_id": business, "stars": stars, "date": date, "text": "We were there."}


def ids(places):
    return [place.business_id for place in places]


@pytest.fixture(scope="module")
def town(planted_records, build):
    reviews, businesses = planted_records
    added = [
        *(review("fan", f"b-sushi-Ayr-{number}", 5) for number in range(6)),
        review("fan", "b-sushi-Ayr-6", 5, "2023-01-01"),
        review("fan", "b-sushi-Bath-0", 3),
        review("convert", "b-pizza-Ayr-0", 1, "2020-03-01"),
        review("convert", "b-pizza-Ayr-0", 5),
        review("convert", "b-tacos-Ayr-0", 1),
        review("convert", "b-tacos-Ayr-0", 5, "2020-03-01"),
        review("grump", "b-pizza-Bath-0", 1),
        review(None, "b-pizza-Bath-0", 5),
        review("grump", None, 5),
        review("grump", "b-pizza-Bath-1", None, None),
    ]
    states = {"Ayr": "PA", "Bath": "NV"}
    changed = [one | {"state": states[one["city"]], "is_open": int(one["business_id"] != CLOSED)} for one in businesses]
    return build(reviews + added, changed)


@pytest.mark.parametrize("method", METHODS)
def test_places_are_new_open_and_in_the_home_area(town, method):
    """The review in Bath was a trip, and the one of 2023 is outside the view."""
    places = yelpfe.recommend(town.select(until="2021"), "fan", method=method, top=1000)
    left_out = {CLOSED, *(f"b-sushi-Ayr-{number}" for number in range(7))}
    assert sorted(ids(places)) == sorted(set(town.select(city="Ayr").businesses().business_id) - left_out)
    assert all(place.reason and place.name for place in places)


@pytest.mark.parametrize("method", PERSONAL)
def test_only_the_latest_review_of_a_place_counts(town, method):
    places = yelpfe.recommend(town, "convert", method=method)
    assert {(cuisine_of(one.business_id), one.reason) for one in places} == {("tacos", "because you liked Tacos 0")}


@pytest.mark.parametrize("method", PERSONAL)
def test_one_star_is_not_a_liking(town, method):
    places = yelpfe.recommend(town, "grump", method=method)
    assert places == yelpfe.recommend(town, "grump", method="popular")
    assert {(place.city, place.method) for place in places} == {("Bath", "popular")}
    assert "four or five stars" in places.note


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("stranger", ["a", "fam", "zz", "é"])
def test_an_unknown_user_gets_popular_places(town, method, stranger):
    places = yelpfe.recommend(town.select(city="Bath"), stranger, method=method)
    assert [(place.city, place.method) for place in places] == [("Bath", "popular")] * 10
    assert "no review by the user" in places.note


def test_a_taste_carries_over_to_another_city(town):
    places = yelpfe.recommend(town.select(city="Bath"), "convert")
    assert [(cuisine_of(one.business_id), one.city, one.method) for one in places] == [("tacos", "Bath", "blend")] * 10


def test_a_category_narrows_the_home_area(town):
    places = yelpfe.recommend(town.select(category="Bakery"), "fan", top=100)
    assert [(cuisine_of(place.business_id), place.city) for place in places] == [("bakery", "Ayr")] * 15


def test_a_short_list_is_filled_with_popular_places_and_says_so(town):
    methods = [place.method for place in yelpfe.recommend(town, "convert", method="neighbours", top=20)]
    assert methods == ["neighbours"] * 14 + ["popular"] * 6


@pytest.mark.parametrize("method", PERSONAL)
def test_places_like_a_business_are_its_open_rivals(town, method):
    places = yelpfe.recommend(town, like="b-sushi-Ayr-0", method=method, top=13)
    assert sorted(ids(places)) == sorted(f"b-sushi-Ayr-{number}" for number in range(1, 14))
    assert all("Sushi 0" in place.reason and 0 < place.score <= 1 for place in places)


def test_popular_shrinks_the_rating_of_few_reviews(build):
    stars = {"one rave": [5], "well liked": [5, 4] * 10, "busy": [3] * 40, "bad": [1] * 5}
    visits = [(business, one) for business, some in stars.items() for one in some]
    store = build([review(f"u{number}", *visit) for number, visit in enumerate(visits)])
    places = yelpfe.recommend(store, "stranger")
    assert ids(places) == ["well liked", "one rave", "busy", "bad"]
    assert (places[0].score, places[0].reason) == (4, "popular: rated 4.5 in 20 reviews")


def test_a_village_takes_in_its_surroundings_but_no_namesake(build):
    where = {
        "home": ("St. Elm", "PA", 40.0),
        "next door": ("Saint Elm", "PA", None),
        "nearby": ("Oak", "PA", 40.2),
        "far": ("Ash", "PA", 41.0),
        "namesake": ("St. Elm", "NV", 30.0),
    }
    businesses = [
        {"business_id": name, "name": name, "city": city, "state": state, "latitude": latitude, "longitude": -75.0}
        for name, (city, state, latitude) in where.items()
    ]
    store = build([review(name, name, 5) for name in where], businesses)
    assert ids(yelpfe.recommend(store, "home", top=1)) == ["next door"]
    assert sorted(ids(yelpfe.recommend(store, "home"))) == ["nearby", "next door"]


@pytest.mark.parametrize(
    "telling",
    [
        [{"categories": "Pizza"}, {"categories": "Gyms"}],
        [{"attributes": {"WiFi": "'free'"}}, {"attributes": {"WiFi": "'no'"}}],
        [{"hours": {"Friday": "6:0-12:0"}}, {"hours": {"Friday": "18:0-2:0"}}],
    ],
)
def test_content_goes_by_each_part_of_a_record(build, telling):
    businesses = [{"business_id": f"b{number}", "name": "A place"} | telling[number % 2] for number in range(4)]
    store = build([review("u", f"b{number}", 5) for number in range(4)], businesses)
    assert ids(yelpfe.recommend(store, like="b1", method="content")) == ["b3"]


def test_without_a_business_file_content_goes_by_text(planted_records, build):
    places = yelpfe.recommend(build(planted_records[0]), like="b-pizza-Ayr-0", method="content")
    assert [cuisine_of(one) for one in ids(places)] == ["pizza"] * 10


def test_a_method_with_nothing_to_go_on_says_so(planted_records, build, cli):
    store = build([one | {"text": "visited"} for one in planted_records[0]])
    places = yelpfe.recommend(store, "u-pizza-Ayr-0", method="content")
    assert {place.method for place in places} == {"popular"}
    assert "nothing to go on" in places.note
    with pytest.raises(YelpfeError, match="nothing to go on"):
        yelpfe.recommend(store, like="b-pizza-Ayr-0", method="content")
    methods = cli("recommend", store.location, "--evaluate", "--json").json()["methods"]
    assert [name for name in METHODS if methods[name]["note"]] == ["content"]
    assert methods["content"]["ndcg_at_20"] == methods["popular"]["ndcg_at_20"] < methods["blend"]["ndcg_at_20"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"user": "fan", "like": CLOSED},
        {"user": "fan", "evaluate": True},
        {"user": ["fan"]},
        {"user": "fan", "method": "best"},
        {"user": "fan", "top": 0},
        {"user": "fan", "seed": -1},
        {"like": CLOSED, "method": "popular"},
    ],
)
def test_wrong_usage_is_refused(town, options):
    with pytest.raises(UsageError):
        yelpfe.recommend(town, **options)
