"""`--with` and `--penalty`."""

import json
import pickle
import shutil

import numpy as np
import pytest

import yelpfe
from yelpfe.models import business_columns
from yelpfe.models.groups import OF_TEXT
from yelpfe.models.scaling import MAX_DEVIATIONS, Scaling, moments_of
from yelpfe.store import join

TEXT_GROUPS = ["statistics", "pos", "food", "readability"]
BUSINESS_GROUPS = ["hours", "categories", "attributes"]


@pytest.fixture(scope="module")
def rich(dataset, tmp_path_factory):
    """A store with the models `text` and `all`."""
    store = yelpfe.extract(dataset, tmp_path_factory.mktemp("rich"), pos=True, food=True, readability=True)
    yelpfe.train(store, with_=TEXT_GROUPS, name="text")
    yelpfe.train(store, with_=TEXT_GROUPS + BUSINESS_GROUPS, name="all")
    return store


def probabilities(predictions):
    return predictions.to_pandas().filter(like="p_").to_numpy()


def test_a_signal_that_no_term_carries_is_learned(store_of, sgd_path):
    store = store_of([{"text": "Soup" + "." * (1 + 9 * (n % 2)), "stars": 1 + 4 * (n % 2)} for n in range(1500)])
    assert yelpfe.train(store).scores.accuracy < 0.6
    model = yelpfe.train(store, with_=["statistics"])
    assert model.scores.accuracy == 1
    assert model.predict(["Soup.", "Soup.........."]).tolist() == [1, 5]


@pytest.mark.parametrize("group", BUSINESS_GROUPS)
def test_a_signal_in_the_business_is_learned(store_with_businesses, sgd_path, group):
    signals = {
        "hours": lambda good: {"hours": {"Friday": "17:0-22:0" if good else "6:0-22:0"}},
        "categories": lambda good: {"categories": "Food, Italian" if good else "Food, Burgers"},
        "attributes": lambda good: {"attributes": {"WiFi": "u'free'" if good else "u'no'"}},
    }
    reviews = [{"business_id": f"b{n % 100}", "stars": 1 + 4 * (n % 2)} for n in range(1500)]
    store = store_with_businesses(reviews, [signals[group](n % 2) for n in range(100)])
    assert yelpfe.train(store, with_=[group], split="business").scores.accuracy == 1


def test_businesses_are_encoded_alike_in_any_batches(own_store, monkeypatch):
    whole = yelpfe.train(own_store, with_=BUSINESS_GROUPS)
    monkeypatch.setattr(join, "ROWS_AT_A_TIME", 7)
    business_columns._encoded.cache_clear()
    batched = yelpfe.train(own_store, with_=BUSINESS_GROUPS)
    assert batched.covariates.names == whole.covariates.names
    np.testing.assert_allclose(batched.linear.coef, whole.linear.coef, atol=1e-5)


def test_the_business_stars_never_reach_a_model(store_with_businesses):
    reviews = [{"business_id": f"b{n % 100}", "stars": 1 + 4 * (n % 2)} for n in range(1000)]
    businesses = [{"stars": 1 + 4 * (n % 2), "review_count": 9 + n % 2, "categories": "Food"} for n in range(100)]
    assert yelpfe.train(store_with_businesses(reviews, businesses), with_=BUSINESS_GROUPS).scores.accuracy < 0.6


def test_repeated_and_missing_businesses_change_no_row_count(store_with_businesses):
    businesses = [{"business_id": "b0", "categories": "Pizza"}, {"business_id": "b0", "categories": "Bars"}, {}]
    store = store_with_businesses(["Fine."] * 300, businesses)
    model = yelpfe.train(store, with_=BUSINESS_GROUPS)
    assert model.training_rows + model.scores.test_rows == yelpfe.predict(store).reviews == 300
    assert {"categories=Pizza", "business unknown"} <= set(model.covariates.names)
    assert "categories=Bars" not in model.covariates.names


def test_nothing_of_a_test_row_reaches_the_model(store_with_businesses, records):
    def fitted(late_text, late_business):
        early = [record | {"business_id": f"b{n % 9}", "date": "2019-01-01"} for n, record in enumerate(records[:300])]
        late = [{"text": late_text, "business_id": "b9"}] * 50
        businesses = [{"hours": {"Friday": f"{n}:0-22:0"}, "categories": "Food"} for n in range(9)]
        store = store_with_businesses(early + late, [*businesses, late_business])
        return yelpfe.train(store, with_=["statistics", *BUSINESS_GROUPS], split="2020-01-01")

    one, other = fitted("Ok", {}), fitted("LOUD! " * 900, {"hours": {"Friday": "20:0-4:0"}, "categories": "Bars"})
    assert one.covariates == other.covariates
    np.testing.assert_array_equal(one.linear.coef, other.linear.coef)


def test_scaling_standardises_imputes_and_drops_constants():
    columns = {"a": np.array([1.0, 3, np.nan]), "same": np.full(3, 0.1), "unknown": np.full(3, np.nan)}
    scaling = Scaling.of(list(columns), moments_of(np.array(list(columns.values()))), unit=0.5)
    assert scaling.names == ("a",)
    assert scaling.apply({"a": [1, 3, np.nan, 1e9]}, 4).ravel().tolist() == [-0.5, 0.5, 0, MAX_DEVIATIONS / 2]


@pytest.mark.parametrize("name", ["text", "all"])
def test_files_the_store_and_training_agree(rich, dataset, name):
    stored = yelpfe.predict(rich, name=name)
    assert stored.scores == yelpfe.load_model(rich.location.url, name).scores
    from_files = yelpfe.predict(rich.location.url, dataset, name=name)
    np.testing.assert_allclose(probabilities(from_files), probabilities(stored), atol=1e-9)


def test_texts_explanations_and_scikit_learn_agree_with_the_store(rich, records):
    model, texts = yelpfe.load_model(rich.location.url, "text"), [record["text"] for record in records[:50]]
    expected = probabilities(yelpfe.predict(rich, name="text"))[:50]
    np.testing.assert_allclose(model.predict_proba(texts), expected, atol=1e-9)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(model.to_sklearn())).predict_proba(texts), expected, atol=1e-6)
    explanation = model.explain(texts[0])
    np.testing.assert_allclose(list(explanation.probabilities.values()), expected[0], atol=1e-9)
    assert {"n_words", "n_nouns", "n_food_words", "flesch_reading_ease"} <= dict(explanation.columns).keys()
    assert model.predict_proba([]).shape == (0, 5)


def test_an_average_business_stands_in_for_an_unknown_one(rich, write_reviews, tmp_path):
    file = write_reviews(tmp_path / "new.json", [{"text": "Cold soup.", "business_id": "nowhere"}])
    predictions = yelpfe.predict(rich, file, name="all")
    assert predictions.unknown_businesses == 1
    alone = yelpfe.load_model(rich.location.url, "all").predict_proba(["Cold soup."])
    np.testing.assert_allclose(probabilities(predictions), alone)


def test_a_model_of_businesses_refuses_what_has_none(rich, dataset, tmp_path):
    with pytest.raises(yelpfe.YelpfeError, match="given only text"):
        yelpfe.load_model(rich.location.url, "all").to_sklearn()
    folder = shutil.copytree(f"{rich.location.url}/models/all", tmp_path / "model")
    with pytest.raises(yelpfe.YelpfeError, match="Give a store"):
        yelpfe.predict(folder, dataset)


def test_workers_fit_the_same_model(own_store, tmp_path, dataset):
    groups = ["statistics", *BUSINESS_GROUPS]
    model = yelpfe.run(dataset, tmp_path / "parts", with_=groups, block_size="1MB", workers=2).model
    np.testing.assert_allclose(model.linear.coef, yelpfe.train(own_store, with_=groups[::-1]).linear.coef, atol=1e-5)


@pytest.mark.parametrize("group", [group for group in OF_TEXT if group != "statistics"])
def test_a_group_that_the_store_lacks_names_its_option(cli, store, group):
    finished = cli("train", store.location.url, "--with", f"statistics,{group}")
    assert finished.status == 1
    assert f"adding --{group}" in finished.stderr


def test_run_extracts_the_groups_that_it_is_to_train_with(write_reviews, records, tmp_path):
    model = yelpfe.run(write_reviews(tmp_path / "in.json", records[:100]), tmp_path / "store", with_="pos").model
    assert "n_nouns" in model.covariates.names


def test_business_groups_need_businesses(store_of):
    with pytest.raises(yelpfe.YelpfeError, match="business file"):
        yelpfe.train(store_of(["Fine."] * 9), with_=["hours"])


@pytest.mark.parametrize(
    "arguments",
    [
        "--with stars",
        "--with statistics --model nb",
        "--penalty l1 --model nb",
        "--penalty l3",
        "--penalty l1 --model forest",
        "--trees 5",
        "--trees 0 --model forest",
        "--no-terms",
        "--no-terms --model nb",
        "--components 5 --with statistics",
        "--components 0 --with lsa",
        "--with statistics --target n_sentences",
        "--with categories --target category --group Pizza",
        "--with hours --target business.weekly_days",
        "--with attributes --target business.WiFi",
    ],
)
def test_wrong_usage(cli, store, arguments):
    assert cli("train", store.location.url, *arguments.split()).status == 2


def test_the_command_line_shows_the_columns(cli, rich):
    finished = cli("predict", rich.location.url, "--name", "all", "--text", "Cold soup!", "--json")
    assert "n_exclamation_marks" in [one["column"] for one in json.loads(finished.stdout)["columns"]]


def test_l1_zeroes_weights_and_still_learns(own_store):
    dense, sparse = (yelpfe.train(own_store, penalty=penalty) for penalty in ("l2", "l1"))
    assert sparse.linear.term_coef.any(axis=1).sum() < 0.7 * dense.linear.term_coef.any(axis=1).sum()
    assert sparse.scores.accuracy > dense.scores.accuracy - 0.03
