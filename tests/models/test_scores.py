import numpy as np
import pyarrow as pa
import pytest
from sklearn import metrics

import yelpfe
from yelpfe.models.scores import Scores, Tally
from yelpfe.store.targets import Target


def assert_scores_are_sklearns(scores, true, predicted):
    assert scores.test_rows == len(true)
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(true, predicted))
    assert scores.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(true, predicted))
    assert scores.macro_f1 == pytest.approx(metrics.f1_score(true, predicted, average="macro"))
    assert scores.confusion_matrix == metrics.confusion_matrix(true, predicted).tolist()
    np.testing.assert_allclose(
        [(one.precision, one.recall, one.f1, one.rows) for one in scores.per_class],
        np.transpose(metrics.precision_recall_fscore_support(true, predicted, zero_division=0)),
    )


@pytest.mark.parametrize("name", ["default", "nb"])
def test_a_models_scores_are_those_of_its_test_rows(trained, rows, name):
    model, test = yelpfe.load_model(trained.location.url, name), rows[rows.is_test]
    scores, predicted, p = model.scores, model.predict(test.text), model.predict_proba(test.text)

    assert_scores_are_sklearns(scores, test.stars, predicted)
    assert scores.mae == pytest.approx(metrics.mean_absolute_error(test.stars, predicted))
    assert scores.baseline_accuracy == pytest.approx(np.mean(test.stars == rows.stars[~rows.is_test].mode()[0]))
    assert scores.five_star_accuracy == pytest.approx(metrics.accuracy_score(test.stars == 5, p[:, 4] > 0.5))
    is_right = (p[:, 3:].sum(axis=1) > p[:, :2].sum(axis=1)) == (test.stars > 3)
    assert scores.polarity_accuracy == pytest.approx(is_right[test.stars != 3].mean())


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_classes_that_are_only_true_or_only_predicted():
    classes, true, chosen = ["a", "b", "c"], ["a", "a", "d", "b", "d"], [0, 2, 0, 1, 1]
    tally = Tally.of(pa.array(true), np.eye(3)[chosen], classes, Target("kind"))
    scores = Scores.of(tally, Target("kind"), "a")

    assert_scores_are_sklearns(scores, true, [classes[number] for number in chosen])
    assert (scores.mae, scores.five_star_accuracy, scores.polarity_accuracy) == (None, None, None)


def test_tallies_add_up():
    random = np.random.default_rng(0)
    stars, p = pa.array(random.integers(1, 6, 100)), random.dirichlet(np.ones(5), 100)

    def tally(start, end):
        return Tally.of(stars[start:end], p[start:end], [1, 2, 3, 4, 5], Target())

    assert tally(0, 0) + tally(0, 3) + tally(3, 100) == tally(0, 100)


def test_three_star_reviews_have_no_polarity():
    tally = Tally.of(pa.array([3, 3]), np.eye(2), [3, 5], Target())
    assert Scores.of(tally, Target(), 3).polarity_accuracy is None
