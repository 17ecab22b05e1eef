import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import MultinomialNB

import yelpfe
from yelpfe import UsageError, YelpfeError

WEIGHTINGS = {
    "counts": lambda counts: counts,
    "binary": lambda counts: counts.sign(),
    "tfidf": lambda counts: TfidfTransformer().fit_transform(counts),
    "sublinear": lambda counts: TfidfTransformer(sublinear_tf=True).fit_transform(counts),
}


def assert_close(actual, expected, tolerance=1e-12):
    assert actual.shape == expected.shape
    assert actual.nnz == expected.nnz
    assert abs(actual - expected).max() <= tolerance


def test_idf_is_scikit_learns(cut_store, counts):
    expected, terms = TfidfTransformer().fit(counts).idf_, cut_store.terms()
    doc_freq = counts.getnnz(axis=0)
    np.testing.assert_allclose(cut_store.idf(), expected, rtol=1e-14)
    np.testing.assert_array_equal(terms["term_id"], np.flatnonzero(doc_freq))
    np.testing.assert_array_equal(terms["doc_freq"], doc_freq[doc_freq > 0])
    np.testing.assert_allclose(terms["idf"], expected[doc_freq > 0], rtol=1e-14)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_the_matrix_is_scikit_learns(cut_store, counts, weighting):
    matrix = cut_store.matrix(weighting)
    assert_close(matrix, WEIGHTINGS[weighting](counts))
    assert matrix.indices.dtype == matrix.indptr.dtype == np.int32  # `partial_fit` refuses int64


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_empty_reviews_and_large_counts_are_weighted_too(tmp_path, write_reviews, weighting):
    texts = ["", "yum " * 70_000 + "soup", "...", "soup " * 64 + "tea " * 63, ""]
    store = yelpfe.extract(write_reviews(tmp_path / "in.json", texts), tmp_path / "store")
    assert_close(store.matrix(weighting), WEIGHTINGS[weighting](store.vectorizer().transform(texts)))


def test_the_matrix_comes_in_single_precision(cut_store):
    matrix = cut_store.matrix(dtype=np.float32)
    assert matrix.dtype == np.float32
    assert_close(matrix, cut_store.matrix(), 1e-6)


@pytest.mark.parametrize(("weighting", "dtype"), [("tfidf", np.int32), ("counts", np.uint8), ("tfidf", np.float16)])
def test_a_type_that_would_lose_the_values_is_refused(store, weighting, dtype):
    for read in (store.matrix, store.batches, store.train_test):
        with pytest.raises(UsageError, match="dtype"):
            read(weighting=weighting, dtype=dtype)


def test_a_view_keeps_the_whole_stores_weights(cut_store, records):
    is_late = (records["date"] >= "2019").to_numpy()
    assert_close(cut_store.select(since="2019").matrix(), cut_store.matrix()[is_late])


def test_a_matrix_that_would_not_fit_is_refused(store, monkeypatch):
    monkeypatch.setattr("yelpfe.store.matrices.free_memory", lambda: 100_000)
    with pytest.raises(YelpfeError, match=r"100 kB is free.*batches"):
        store.matrix()


def test_an_unknown_weighting_is_refused(store):
    with pytest.raises(UsageError, match="not 'bm25'"):
        store.matrix("bm25")


def test_batches_are_the_matrix_in_order(cut_store, records):
    frames, matrices = zip(*cut_store.batches(batch_size=700), strict=True)
    assert list(map(len, frames)) == [700, 700, 700, 700, 200]
    assert pd.concat(frames)["review_id"].tolist() == records["review_id"].tolist()
    assert_close(sparse.vstack(matrices), cut_store.matrix())


def test_shuffled_batches_hold_each_row_once_and_mix_the_whole_store(cut_store, records, counts):
    frames, matrices = zip(*cut_store.batches("counts", batch_size=200, shuffle=True), strict=True)
    rows = pd.Index(records["review_id"]).get_indexer(pd.concat(frames)["review_id"])
    assert sorted(rows) == list(range(len(records)))
    assert_close(sparse.vstack(matrices), counts[rows])
    assert set(rows[:200] * 4 // len(records)) == {0, 1, 2, 3}


def test_batches_feed_partial_fit(cut_store, records, counts):
    streamed = MultinomialNB()
    for frame, X in cut_store.batches("counts", batch_size=1000):
        streamed.partial_fit(X, frame["stars"], classes=[1, 2, 3, 4, 5])
    np.testing.assert_array_equal(streamed.feature_count_, MultinomialNB().fit(counts, records["stars"]).feature_count_)


def test_the_seed_decides_the_shuffle(cut_store):
    def first(seed):
        return next(cut_store.batches(batch_size=50, shuffle=True, seed=seed))[0]["review_id"].tolist()

    assert first(1) == first(1) != first(2)


def test_bad_arguments_to_batches_fail_at_the_call(store):
    with pytest.raises(UsageError, match="batch_size"):
        store.batches(batch_size=0)


def test_train_test_takes_its_idf_from_the_training_rows(cut_store, records, counts):
    data, is_test = cut_store.train_test(split="2019-06"), (records["date"] >= "2019-06-01").to_numpy()
    transformer = TfidfTransformer().fit(counts[~is_test])
    assert_close(data.X_train, transformer.transform(counts[~is_test]))
    assert_close(data.X_test, transformer.transform(counts[is_test]))
    np.testing.assert_array_equal(data.y_train, records["stars"][~is_test])
    np.testing.assert_array_equal(data.y_test, records["stars"][is_test])


def test_max_terms_keeps_and_names_the_commonest_training_terms(cut_store, records, counts):
    data, is_test = cut_store.train_test(split="2019", max_terms=100), (records["date"] >= "2019").to_numpy()
    columns = np.sort(np.argsort(-counts[~is_test].sum(axis=0).A1, kind="stable")[:100])
    assert_close(
        data.X_test, TfidfTransformer().fit(counts[~is_test][:, columns]).transform(counts[is_test][:, columns])
    )
    hasher = cut_store.vectorizer().set_params(analyzer=lambda name: [name])
    np.testing.assert_array_equal(hasher.transform(data.names).indices, columns)


@pytest.mark.parametrize("by", ["review", "user", "business"])
def test_no_id_is_on_both_sides_of_its_split(store, by):
    data = store.train_test(f"{by}_id", split=by, test_size=0.3, max_terms=5)
    train, test = set(data.y_train), set(data.y_test)
    assert not train & test
    assert len(data.y_train) + len(data.y_test) == len(store)
    assert len(test) / len(train | test) == pytest.approx(0.3, abs=0.12)


def test_the_split_does_not_depend_on_the_parts(store, cut_store):
    one, other = (view.train_test("review_id", max_terms=5).y_test for view in (store, cut_store))
    assert one.tolist() == other.tolist()


def test_rows_without_a_label_are_left_out(tmp_path, write_reviews):
    reviews = write_reviews(tmp_path / "in.json", [{"stars": stars} for stars in (1, None, 3, 4, 5)])
    store = yelpfe.extract(reviews, tmp_path / "store")
    expected = {
        "stars": [1, 3, 4, 5],
        "polarity": ["negative", "positive", "positive"],
        "five-star": ["fewer", "fewer", "fewer", "five"],
    }
    for target, labels in expected.items():
        data = store.train_test(target, test_size=0, max_terms=10)
        assert data.y_train.tolist() == labels
        assert (data.X_train.shape[0], data.X_test.shape[0], len(data.y_test)) == (len(labels), 0, 0)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"target": "colour"}, "Choose from"),
        ({"split": "city"}, "--split"),
        ({"test_size": 1}, "--test-size"),
        ({"max_terms": 0}, "max_terms"),
    ],
)
def test_impossible_splits_are_refused(store, options, named):
    with pytest.raises(YelpfeError, match=named):
        store.train_test(**options)
