"""`--model forest`."""

import shutil

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import yelpfe
from yelpfe.models import forest, survey
from yelpfe.models.trees import ROWS_AT_A_TIME, Forest

SMALL = {"model": "forest", "trees": 10, "components": 8}


@pytest.fixture(scope="module")
def wooded(store, tmp_path_factory):
    copy = yelpfe.open(shutil.copytree(store.location.url, tmp_path_factory.mktemp("wooded") / "store"))
    yelpfe.train(copy, **SMALL | {"trees": 40})
    yelpfe.train(copy, with_="hours,categories", name="business", **SMALL)
    return copy


def probabilities(predictions):
    return predictions.to_pandas().filter(like="p_").to_numpy()


@pytest.mark.parametrize("options", [{}, {"min_samples_leaf": 7, "class_weight": "balanced"}, {"max_samples": 2}])
def test_the_kernel_equals_scikit_learn(options):
    random = np.random.default_rng(0)
    # Neighbouring floats, between which a threshold can't be a float32 itself.
    X = (1 + random.integers(6, size=(2 * ROWS_AT_A_TIME + 500, 6)) * np.finfo(np.float32).eps * 3).astype(np.float32)
    X[:, :3] = random.standard_normal((len(X), 3))
    y = random.integers(2, size=len(X)) + (X[:, 0] > 0) + (X[:, 4] > X[:, 5])
    oracle = RandomForestClassifier(12, random_state=0, **options).fit(X[:500], y[:500])
    at_thresholds = np.repeat(oracle.estimators_[0].tree_.threshold.astype(np.float32)[:, None], 6, axis=1)
    X = np.vstack([X, at_thresholds])
    for tree in oracle.estimators_:
        tree.classes_ = tree.classes_.astype(int)
    ours = Forest.joined([Forest.of_tree(tree, 4) for tree in oracle.estimators_])
    np.testing.assert_array_equal(ours.probabilities(X), oracle.predict_proba(X))


def test_a_tree_need_not_have_met_every_class():
    tree = DecisionTreeClassifier().fit([[0], [1]], [3, 1])
    assert Forest.of_tree(tree, 4).probabilities(np.array([[0], [1]])).tolist() == [[0, 0, 0, 1], [0, 1, 0, 0]]


def test_it_is_about_as_accurate_as_scikit_learn(wooded, rows):
    model = yelpfe.load_model(wooded)
    X = np.vstack([model.covariates.of_stored(table) for table in wooded.tables(model.inputs)])
    oracle = RandomForestClassifier(40, random_state=0).fit(X[~rows.is_test], rows.stars[~rows.is_test])
    assert model.scores.accuracy == pytest.approx(oracle.score(X[rows.is_test], rows.stars[rows.is_test]), abs=0.04)
    assert model.scores.accuracy > model.scores.baseline_accuracy


@pytest.mark.parametrize("name", ["default", "business"])
def test_files_the_store_evaluate_and_training_agree(wooded, dataset, name):
    stored, scores = yelpfe.predict(wooded, name=name), yelpfe.load_model(wooded, name).scores
    assert stored.scores == scores
    assert yelpfe.evaluate(wooded, name=name).overall.scores.accuracy == scores.accuracy
    np.testing.assert_array_equal(probabilities(yelpfe.predict(wooded, dataset, name=name)), probabilities(stored))


@pytest.mark.parametrize("name", ["default", "business"])
def test_a_text_is_explained_by_its_columns(wooded, records, name):
    model, text = yelpfe.load_model(wooded, name), records[0]["text"]
    explanation = model.explain(text)
    assert list(explanation.probabilities.values()) == model.predict_proba([text])[0].tolist()
    assert explanation.terms == []
    assert dict(explanation.columns)["lsa"] != 0
    assert model.predict_proba([]).shape == (0, 5)


def test_what_a_forest_lacks_gets_a_sentence(wooded, cli):
    with pytest.raises(yelpfe.YelpfeError, match="can't become a pipeline"):
        yelpfe.load_model(wooded).to_sklearn()
    finished = cli("terms", wooded.location, "--name", "default")
    assert (finished.status, "no weights for terms" in finished.stderr) == (1, True)


def test_capped_samples_depend_on_the_seed_and_not_on_the_workers(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(forest, "CELLS_IN_THE_POOL", 18_000)
    monkeypatch.setattr(forest, "ROWS_PER_TREE", 100)
    monkeypatch.setattr("yelpfe.models.examples.ROWS_PER_TASK", 500)
    store = yelpfe.extract(dataset, tmp_path, block_size="400kB")
    one, three, reseeded = (
        yelpfe.train(store, workers=workers, seed=seed, **SMALL).forest for workers, seed in [(1, 0), (3, 0), (1, 1)]
    )
    np.testing.assert_equal(one.arrays(), three.arrays())
    assert one.nodes.tobytes() != reseeded.nodes.tobytes()
    assert len(one.nodes) < SMALL["trees"] * 100


def test_a_signal_in_the_business_is_learned_from_the_commonest_flags(store_with_businesses, monkeypatch):
    monkeypatch.setattr(survey, "FLAGS_FOR_A_FOREST", 2)
    reviews = [{"business_id": f"b{n % 100}", "stars": 1 + 4 * (n % 2)} for n in range(1000)]
    businesses = [{"categories": f"Own {n}, {'Italian' if n % 2 else 'Burgers'}"} for n in range(100)]
    model = yelpfe.train(store_with_businesses(reviews, businesses), with_="categories", split="business", **SMALL)
    assert model.scores.accuracy == 1
    assert model.covariates.of_business.flags == ("categories=Burgers", "categories=Italian")


def test_balanced_classes_get_the_same_prior(store_of):
    store = store_of([{"stars": 5 if n % 10 else 1} for n in range(1000)])
    plain, balanced = (yelpfe.train(store, class_weight=weight, **SMALL) for weight in (None, "balanced"))
    assert plain.predict_proba(["Fine soup."])[0, 0] == pytest.approx(0.1, abs=0.03)
    assert balanced.predict_proba(["Fine soup."])[0, 0] == pytest.approx(0.5, abs=0.05)


def test_the_statistics_are_left_out_if_one_is_the_target(store_of):
    store = store_of(["Fine. " * (1 + n % 2) for n in range(50)])
    assert yelpfe.train(store, target="n_sentences", **SMALL).covariates.groups == ("lsa",)
