"""`--with lsa`, `embedding` and `food-embedding`, and `--no-terms`."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import yelpfe
from tests.contract.planted import DISHES, write_planted
from yelpfe.embedding import settings
from yelpfe.models import storage, vector_fitting

VECTORS = ["lsa", "embedding", "food-embedding"]
CUISINE = {"target": "category", "group": [cuisine.title() for cuisine in DISHES]}
PREDICT_ALONE = """
import sys
for name in ("pandas", "scipy.sparse", "sklearn", "gensim"):
    sys.modules[name] = None
import yelpfe
print([yelpfe.predict(folder, text=sys.argv[1]).prediction for folder in sys.argv[2:]])
"""


@pytest.fixture(scope="module", autouse=True)
def few_epochs():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(settings, "MAX_DEFAULT_EPOCHS", 3)
        yield


@pytest.fixture(scope="module")
def dense(store, tmp_path_factory):
    """A store with the models `beside`, `alone` and `forest`."""
    copy = yelpfe.open(shutil.copytree(store.location.url, tmp_path_factory.mktemp("dense") / "store"))
    yelpfe.train(copy, with_=["statistics", *VECTORS], components=8, name="beside")
    yelpfe.train(copy, with_=VECTORS, components=8, terms=False, target="polarity", name="alone")
    yelpfe.train(copy, model="forest", trees=3, components=8, name="forest")
    return copy


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    write_planted(folder)
    return yelpfe.extract(folder, tmp_path_factory.mktemp("planted-store"), hash_bits=16, block_size="200kB")


def folder_of(store, name):
    return Path(store.location.url, "models", name)


@pytest.mark.parametrize(("group", "penalty"), list(zip(VECTORS, ["l2", "l2", "l1"], strict=True)))
def test_each_vector_alone_finds_the_cuisine(planted, sgd_path, group, penalty):
    model = yelpfe.train(planted, with_=group, terms=False, components=16, penalty=penalty, **CUISINE)
    assert model.scores.accuracy > 0.97
    assert model.linear.coef.shape == (16 + 1, len(DISHES))
    assert model.terms == []


def test_the_mean_of_food_words_ignores_all_others(planted):
    model = yelpfe.train(planted, with_="food-embedding", terms=False, components=8)
    kind, unkind, other_food = model.predict_proba(["superb pizza", "awful rude pizza", "superb sushi"]).tolist()
    assert kind == unkind != other_food


@pytest.mark.parametrize("name", ["beside", "alone"])
def test_every_way_to_predict_agrees(dense, dataset, records, tmp_path, name):
    stored = yelpfe.predict(dense, name=name)
    expected, texts = stored.to_pandas().filter(like="p_").to_numpy(), [record["text"] for record in records[:50]]
    folder = shutil.copytree(folder_of(dense, name), tmp_path / "model")
    model = yelpfe.load_model(folder)
    assert stored.scores == model.scores
    assert yelpfe.evaluate(dense, name=name).overall.scores.accuracy == model.scores.accuracy
    np.testing.assert_allclose(yelpfe.predict(folder, dataset).to_pandas().filter(like="p_"), expected, atol=1e-9)
    np.testing.assert_allclose(model.predict_proba(texts), expected[:50], atol=1e-9)
    pipeline = pickle.loads(pickle.dumps(model.to_sklearn()))
    np.testing.assert_allclose(pipeline.predict_proba(texts), expected[:50], atol=1e-6)
    explanation = model.explain(texts[0])
    np.testing.assert_allclose(list(explanation.probabilities.values()), expected[0], atol=1e-9)
    assert set(VECTORS) <= dict(explanation.columns).keys()
    assert bool(explanation.terms) == bool(model.terms) == (name == "beside")
    assert model.predict_proba([]).shape == (0, len(model.classes))
    assert np.isfinite(model.predict_proba(["", "zxqv"])).all()


def test_one_text_needs_no_heavy_library(dense):
    folders, text = [folder_of(dense, name) for name in ("beside", "forest")], "Cold fries, rude staff."
    printed = subprocess.check_output([sys.executable, "-c", PREDICT_ALONE, text, *folders])
    assert json.loads(printed) == [yelpfe.load_model(folder).predict([text])[0] for folder in folders]


@pytest.mark.parametrize("options", [{"with_": VECTORS}, {"model": "forest", "trees": 3}])
def test_nothing_of_a_test_row_reaches_the_vectors(store_of, records, options):
    def arrays(late_text):
        early = [record | {"date": "2019-01-01"} for record in records[:300]]
        model = yelpfe.train(store_of(early + [late_text] * 50), split="2020-01-01", components=8, **options)
        return model.saved()[1] | model.covariates.vectors.arrays() | model.covariates.to_json()

    np.testing.assert_equal(arrays("Ok"), arrays("The pizza was zxqv! " * 90))


def test_many_rows_and_terms_are_capped(planted, monkeypatch):
    whole = yelpfe.train(planted, with_="embedding", components=8).covariates.vectors
    monkeypatch.setattr(vector_fitting, "MAX_ROWS", 700)
    monkeypatch.setattr(vector_fitting, "MAX_TERMS", 40)
    model = yelpfe.train(planted, with_="lsa,embedding", terms=False, components=8, **CUISINE)
    assert model.covariates.vectors.words.counts.sum() < whole.words.counts.sum() / 2
    assert model.covariates.vectors.lsa.components.shape == (40, 8)
    assert model.scores.accuracy > 0.97


def test_an_older_yelpfe_refuses_only_what_it_cannot_apply(dense, trained, monkeypatch):
    monkeypatch.setattr(storage, "FORMAT_VERSION", 1)
    assert yelpfe.load_model(trained).uses_terms
    for name in ("beside", "alone", "forest"):
        with pytest.raises(yelpfe.YelpfeError, match="Upgrade yelpfe"):
            yelpfe.load_model(dense, name)


def test_without_gensim_run_fails_before_it_extracts(dataset, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(yelpfe.YelpfeError, match="needs gensim"):
        yelpfe.run(dataset, tmp_path / "store", with_="embedding")
    assert not (tmp_path / "store").exists()


def test_a_handful_of_reviews_is_enough(store_of):
    store = store_of([{"text": "Fine soup.", "stars": 5}, {"text": "Cold fries!", "stars": 1}])
    model = yelpfe.train(store, with_=VECTORS, terms=False, test_size=0)
    assert model.predict(["Fine soup.", "Cold fries!"]).tolist() == [5, 1]


def test_columns_that_never_vary_get_a_sentence(store_of):
    with pytest.raises(yelpfe.YelpfeError, match="same in every training row"):
        yelpfe.train(store_of(["Fine."] * 20), with_="statistics", terms=False)
