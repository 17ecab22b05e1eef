"""A model depends on its training rows and the seed, and on nothing else."""

import numpy as np
import pytest

import yelpfe
from yelpfe.engine import session
from yelpfe.models import sgd


def assert_same_model(one, other):
    for name in ("columns", "scale", "coef", "intercept"):
        np.testing.assert_allclose(getattr(one.linear, name), getattr(other.linear, name), rtol=0, atol=1e-6)
    assert (one.classes, one.class_sizes) == (other.classes, other.class_sizes)
    assert [(term.term, term.shares_column_with) for term in one.terms] == [
        (term.term, term.shares_column_with) for term in other.terms
    ]


@pytest.fixture
def no_cluster(monkeypatch):
    monkeypatch.setattr(session, "SMALL_JOB_TASKS", 10_000)


@pytest.fixture
def other_test_rows(store_of, records, rows):
    """The same training rows, among test rows that are longer and tell another story."""
    extra = " ".join(f"leak{number}" for number in range(100))
    return store_of(
        record | {"text": f"{extra} {records[-number]['text']}", "stars": 6 - record["stars"]} if is_test else record
        for number, (record, is_test) in enumerate(zip(records, rows.is_test, strict=True))
    )


def test_test_rows_do_not_reach_sgd(own_store, other_test_rows, sgd_path):
    one, other = yelpfe.train(own_store), yelpfe.train(other_test_rows)
    assert_same_model(one, other)
    assert one.scores != other.scores


def test_test_rows_do_not_reach_naive_bayes(own_store, other_test_rows):
    assert_same_model(yelpfe.train(own_store, model="nb"), yelpfe.train(other_test_rows, model="nb"))


def test_test_rows_do_not_choose_between_memory_and_streaming(own_store, other_test_rows, monkeypatch):
    words = [int(store.reviews().n_words.sum().compute()) for store in (own_store, other_test_rows)]
    assert words[0] != words[1]
    monkeypatch.setattr(sgd, "TERMS_IN_MEMORY", sum(words))  # at two terms a word, between the stores' totals
    monkeypatch.setattr(sgd, "ROWS_TO_STREAM", 0)
    assert_same_model(yelpfe.train(own_store), yelpfe.train(other_test_rows))


@pytest.mark.usefixtures("no_cluster")
def test_block_size_changes_nothing(own_store, store_of, records, sgd_path):
    in_small_blocks = store_of(records, block_size="150KB")
    assert len(in_small_blocks.manifest.parts) > 5
    assert_same_model(yelpfe.train(own_store), yelpfe.train(in_small_blocks))


@pytest.mark.parametrize("in_threads", [True, False])
def test_workers_change_nothing(store_of, records, no_cluster, monkeypatch, in_threads):
    monkeypatch.setattr("yelpfe.models.examples.ROWS_PER_TASK", 800)
    store = store_of(records, block_size="300KB")

    def train_every_way():
        with monkeypatch.context() as patch:
            models = [yelpfe.train(store, model="nb"), yelpfe.train(store)]
            patch.setattr(sgd, "ROWS_IN_MEMORY", 0)
            patch.setattr(sgd, "count_shards", lambda n_rows: 4)
            patch.setattr(sgd, "ROWS_FOR_WEIGHTING", 1500)
            return [*models, yelpfe.train(store)]

    with session.open_engine({"workers": 1}):
        alone = train_every_way()
    with session.open_engine({"workers": 3} if in_threads else {"workers": 2, "memory_limit": "2GB"}):
        shared = train_every_way()
    for one, other in zip(alone, shared, strict=True):
        assert_same_model(one, other)
        assert one.scores == other.scores


@pytest.mark.usefixtures("no_cluster")
def test_a_file_sorted_by_stars_trains_as_well(own_store, store_of, records, sgd_path):
    ordered = store_of(sorted(records, key=lambda record: record["stars"]), block_size="150KB")
    # One of these 600 test rows is 0.17 points.
    assert yelpfe.train(ordered).scores.accuracy == pytest.approx(yelpfe.train(own_store).scores.accuracy, abs=0.025)


def test_the_seed_changes_the_model_but_not_the_split(own_store, trained):
    first, second = yelpfe.load_model(trained.location.url), yelpfe.train(own_store, seed=1)
    assert first.class_sizes == second.class_sizes
    assert not np.array_equal(first.linear.intercept, second.linear.intercept)
