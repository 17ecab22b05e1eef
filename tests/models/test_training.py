import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline

import yelpfe
from yelpfe.models import recipe, sgd

TWELVE = [
    *({"text": f"Lovely {dish}, kind staff.", "stars": 5} for dish in ("soup", "pie", "tea", "rice", "fish", "cake")),
    *({"text": f"Cold {dish}, rude staff.", "stars": 1} for dish in ("soup", "pie", "tea", "rice", "fish", "cake")),
]


@pytest.fixture(scope="module")
def one_pass_accuracy(trained, rows):
    """What plain scikit-learn gets from the same rows."""
    plain = make_pipeline(trained.vectorizer(), TfidfTransformer(), SGDClassifier(max_iter=1, tol=None, random_state=0))
    training, test = rows[~rows.is_test], rows[rows.is_test]
    return plain.fit(training.text, training.stars).score(test.text, test.stars)


def test_the_default_model_beats_the_baseline_and_plain_sgd(own_store, sgd_path, one_pass_accuracy):
    scores = yelpfe.train(own_store).scores
    assert scores.accuracy > max(scores.baseline_accuracy + 0.1, one_pass_accuracy)
    assert scores.polarity_accuracy > 0.85


def test_probabilities_are_calibrated(trained, rows):
    test = rows[rows.is_test]
    model = yelpfe.load_model(trained.location.url)
    p = model.predict_proba(test.text)
    np.testing.assert_allclose(p.sum(axis=1), 1)
    assert p.max(axis=1).mean() == pytest.approx(model.scores.accuracy, abs=0.06)


@pytest.mark.parametrize(("n_low", "is_sampled"), [(1000, True), (20, False)])
def test_the_weighting_is_sampled_unless_a_class_is_rare(store_of, monkeypatch, n_low, is_sampled):
    monkeypatch.setattr(sgd, "ROWS_IN_MEMORY", 0)
    store = store_of({"text": f"w{n // 4}", "stars": 1 if 500 <= n < 500 + n_low else 5} for n in range(2000))
    whole = yelpfe.train(store, test_size=0)
    monkeypatch.setattr(sgd, "ROWS_FOR_WEIGHTING", 480)
    model = yelpfe.train(store, test_size=0)
    assert (len(model.linear.columns) < len(whole.linear.columns)) == is_sampled
    assert model.training_rows == 2000


def test_more_rows_get_fewer_passes_and_more_shards():
    sizes = [12, 40_000, 200_000, 1_000_000, 5_600_000]
    passes, shards = [recipe.count_passes(n) for n in sizes], [sgd.count_shards(n) for n in sizes]
    assert passes == sorted(passes, reverse=True)
    assert passes[0] > passes[-1] >= 1
    assert shards == sorted(shards)
    assert 1 == shards[0] == shards[1] < shards[-1]


@pytest.mark.parametrize("model", ["sgd", "nb"])
def test_twelve_reviews_train(store_of, model, monkeypatch):
    monkeypatch.setattr(recipe, "calibrated", lambda *arguments: pytest.fail("too few rows to calibrate"))
    fitted = yelpfe.train(store_of(TWELVE), model=model, test_size=0)
    assert fitted.training_rows == 12
    assert fitted.predict(["Lovely and kind.", "Cold and rude."]).tolist() == [5, 1]


def test_texts_without_any_terms_train(store_of):
    model = yelpfe.train(store_of([{"text": "", "stars": 5 if n % 4 else 1} for n in range(40)]), test_size=0)
    assert model.predict(["", "Anything."]).tolist() == [5, 5]
    assert model.terms == []


def test_a_class_with_one_review_is_kept(store_of, records, sgd_path):
    some = [record for record in records if record["stars"] != 2][:400]
    assert yelpfe.train(store_of([*some, {"stars": 2}]), test_size=0).classes == [1, 2, 3, 4, 5]


def test_rows_without_a_label_are_left_out(store_of):
    assert yelpfe.train(store_of([*TWELVE, {"stars": None}]), test_size=0).training_rows == 12


@pytest.mark.parametrize(("stars", "message"), [(None, "have no stars"), (4, "all have the stars 4")])
def test_there_must_be_something_to_learn(store_of, stars, message):
    store = store_of([{"stars": stars}] * 20)
    with pytest.raises(yelpfe.YelpfeError, match=message):
        yelpfe.train(store)
    assert yelpfe.info(store).models == []


@pytest.mark.parametrize(
    ("target", "classes", "stars"),
    [("five-star", ["fewer", "five"], [1, 2, 3, 4, 5]), ("polarity", ["negative", "positive"], [1, 2, 4, 5])],
)
def test_targets_made_from_stars(own_store, rows, target, classes, stars):
    model = yelpfe.train(own_store, target=target)
    labelled = rows[rows.stars.isin(stars)]
    assert model.classes == classes
    assert (model.training_rows, model.scores.test_rows) == ((~labelled.is_test).sum(), labelled.is_test.sum())
    assert model.scores.accuracy > model.scores.baseline_accuracy + 0.1
    assert (model.scores.mae, model.scores.five_star_accuracy, model.scores.polarity_accuracy) == (None, None, None)


@pytest.mark.parametrize("model", ["sgd", "nb"])
@pytest.mark.parametrize(("column", "classes"), [("business_id", ["a", "b", "c"]), ("useful", [0, 7, 30])])
def test_any_column_of_classes_is_a_target(store_of, model, column, classes):
    dishes = ["noodles", "tacos", "pizza"]
    store = store_of([{"text": f"We ate {dishes[n % 3]}.", column: classes[n % 3]} for n in range(300)])
    fitted = yelpfe.train(store, model=model, target=column)
    assert fitted.predict(dishes).tolist() == classes
    assert fitted.scores.accuracy == 1


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("n_chars", "a quantity"),
        ("word_density", "a quantity"),
        ("review_id", "a name or an id"),
        ("term_ids", "no column of classes"),
        ("flavour", "no column of classes"),
    ],
)
def test_other_columns_are_refused(own_store, target, message):
    with pytest.raises(yelpfe.YelpfeError, match=message):
        yelpfe.train(own_store, target=target)


@pytest.mark.parametrize("split", ["user", "business"])
def test_no_id_is_on_both_sides_of_its_split(own_store, split):
    model = yelpfe.train(own_store, model="nb", split=split)
    frame = yelpfe.predict(own_store).to_pandas()
    assert (frame.groupby(f"{split}_id").is_test.nunique() == 1).all()
    assert 0 < model.scores.test_rows == frame.is_test.sum() == len(frame) - model.training_rows


def test_a_date_splits_at_its_midnight(own_store, rows):
    day = rows.date.quantile(0.7).normalize()
    model = yelpfe.train(own_store, model="nb", split=day.date())
    assert yelpfe.predict(own_store).to_pandas().is_test.tolist() == (rows.date >= day).tolist()
    assert model.training_rows == (rows.date < day).sum()


@pytest.mark.parametrize("test_size", [0.1, 0.5])
def test_test_size_is_the_share_of_test_rows(own_store, test_size):
    scores = yelpfe.train(own_store, model="nb", test_size=test_size).scores
    assert scores.test_rows / len(own_store) == pytest.approx(test_size, abs=0.03)


def test_without_test_rows_scores_are_null(own_store):
    model = yelpfe.train(own_store, model="nb", test_size=0)
    assert model.training_rows == len(own_store)
    assert (model.scores.test_rows, model.scores.accuracy, model.scores.mae) == (0, None, None)


def test_balanced_classes_favour_the_rare_ones(own_store, trained):
    plain = yelpfe.load_model(trained.location.url)
    balanced = yelpfe.train(own_store, class_weight="balanced")
    rarest = int(np.argmin(plain.class_sizes))
    assert balanced.scores.per_class[rarest].recall > plain.scores.per_class[rarest].recall


def test_a_view_trains_on_its_own_rows(own_store):
    view = own_store.select(city="Tampa")
    model = yelpfe.train(view, model="nb")
    assert model.training_rows + model.scores.test_rows == len(view) < len(own_store)
