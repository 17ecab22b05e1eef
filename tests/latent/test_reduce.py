import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA, SparsePCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer

import yelpfe
from yelpfe import UsageError, YelpfeError
from yelpfe.engine import open_engine
from yelpfe.latent import lsa, matrix, pca
from yelpfe.latent.lsa import LsaSettings, fit_projection
from yelpfe.store.parquet import COUNT_COLUMNS, counts_from_arrow
from yelpfe.store.split import Split


def vectors_of(reduction):
    return reduction.vectors().drop(columns="review_id").to_numpy()


@pytest.mark.parametrize("filters", [{}, {"since": "2017"}])
def test_singular_values_are_scikit_learns_even_from_a_small_sample(parted, sliced, filters, small_tasks, monkeypatch):
    monkeypatch.setattr(lsa, "SAMPLE_ROWS", 20)
    monkeypatch.setattr(lsa, "SAMPLE_COLUMNS", 100)
    view = parted.select(**filters)
    expected = TruncatedSVD(40, algorithm="arpack", random_state=0).fit(sliced(view, 5))
    reduction = yelpfe.reduce(view, 40, min_df=5)
    np.testing.assert_allclose(reduction.singular_values, expected.singular_values_, rtol=0.01)
    np.testing.assert_allclose(reduction.projection.components.T[:3], expected.components_[:3], atol=1e-3)


def test_the_parts_hold_each_reviews_row_times_the_components(parted, sliced):
    view = parted.select(sample=0.5)
    reduction, reviews = yelpfe.reduce(view, 12, min_df=3), view.reviews().compute()
    frame, components = pd.read_parquet(reduction.path), reduction.projection.components
    assert list(frame) == ["review_id", *(f"component_{number}" for number in range(12))]
    assert list(frame.review_id) == list(reviews.review_id)
    np.testing.assert_allclose(frame.iloc[:, 1:], sliced(view, 3) @ components, atol=1e-5)
    np.testing.assert_allclose(components.T @ components, np.eye(12), atol=1e-4)
    np.testing.assert_array_equal(reduction.transform(reviews.text), frame.iloc[:, 1:])
    assert not reduction.transform([""]).any()
    assert reduction.transform([]).shape == (0, 12)


def test_top_terms_are_those_of_the_extreme_weights(parted):
    reduction, vectorizer = yelpfe.reduce(parted, 4), parted.vectorizer()
    for component, weights in zip(reduction.components[1:], reduction.projection.components.T[1:], strict=True):
        for term, position in ((component.terms[0], weights.argmax()), (component.opposite[0], weights.argmin())):
            assert reduction.projection.columns.kept[position] in vectorizer.transform([term]).indices


def test_the_default_min_df_is_the_lowest_that_bounds_the_columns(parted, sliced, monkeypatch):
    monkeypatch.setattr(lsa, "MAX_COLUMNS", 500)
    reduction = yelpfe.reduce(parted, 2)
    assert reduction.n_columns == sliced(parted, reduction.min_df).shape[1] <= 500
    assert sliced(parted, reduction.min_df - 1).shape[1] > 500


@pytest.mark.parametrize("then", ["pca", "sparse-pca"])
def test_the_second_step_is_scikit_learns_on_all_the_vectors(parted, then, small_tasks):
    vectors = vectors_of(yelpfe.reduce(parted, 12)).astype(float)
    model = PCA(4).fit(vectors)
    if then == "sparse-pca":
        model = SparsePCA(4, alpha=pca.SPARSITY * np.median(model.singular_values_), random_state=0).fit(vectors)
    reduction = yelpfe.reduce(parted, 12, then=then, then_components=4)
    signs = np.sign(np.diag(model.components_ @ reduction.loadings))
    np.testing.assert_allclose(vectors_of(reduction) * signs, model.transform(vectors), atol=2e-3)
    assert (reduction.loadings == 0).any() == (then == "sparse-pca")


def test_threads_change_no_bit(parted, small_tasks):
    one, three = (vectors_of(yelpfe.reduce(parted, 20, workers=workers)) for workers in (1, 3))
    np.testing.assert_array_equal(one, three)


def test_a_projection_with_its_own_idf_knows_nothing_of_other_rows(parted):
    view = parted.training_rows(Split("review", 0.3))
    with open_engine({}) as engine:
        projection = fit_projection(
            engine, engine.runner(*view.extent, in_threads=True), view, LsaSettings(5, 2, own_idf=True)
        )
    tfidf = TfidfTransformer().fit_transform(view.matrix("counts"))
    tfidf = tfidf[:, tfidf.getnnz(axis=0) >= 2]
    vectors = np.vstack([projection.apply(counts_from_arrow(table)) for table in view.tables(COUNT_COLUMNS)])
    np.testing.assert_allclose(vectors, tfidf @ projection.components, atol=1e-5)
    expected = TruncatedSVD(5, algorithm="arpack", random_state=0).fit(tfidf).singular_values_
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=0), expected, rtol=1e-3)


def test_a_projection_needs_no_heavy_library():
    heavy = "{'sklearn', 'scipy.sparse', 'pandas'}"
    check = f"import sys, yelpfe.latent.projection; sys.exit(bool({heavy} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


@pytest.mark.parametrize(("n_distinct", "copies"), [(100, 1), (1, 1), (3, 400)])
def test_there_are_no_more_components_than_the_rank(parted, store_of, sliced, n_distinct, copies):
    store = store_of([*next(parted.tables(["text"]))["text"][:n_distinct].to_pylist() * copies, ""])
    exact = np.linalg.svd(sliced(store, 1).toarray(), compute_uv=False)
    np.testing.assert_allclose(yelpfe.reduce(store).singular_values, exact[exact > 1e-6], rtol=1e-3)


def test_a_store_with_other_features_refuses_an_old_result(store_of, tmp_path):
    yelpfe.reduce(store_of(["Fine soup.", "Cold fries."]))
    rebuilt = yelpfe.extract(tmp_path / "reviews.json", tmp_path / "store", ngrams=(1, 1), overwrite=True)
    with pytest.raises(YelpfeError, match="yelpfe reduce"):
        yelpfe.load_reduction(rebuilt)


def test_after_a_rebuild_a_result_transforms_text_but_gives_no_rows(store_of, write_reviews, tmp_path):
    first = yelpfe.reduce(store_of(["Fine soup.", "Cold fries.", "Cold soup."]), 1, then="sparse-pca")
    other = write_reviews(tmp_path / "other.json", ["One.", "Two.", "Three."])
    loaded = yelpfe.load_reduction(yelpfe.extract(other, tmp_path / "store", hash_bits=16, overwrite=True))
    np.testing.assert_array_equal(loaded.transform(["Fine soup."]), first.transform(["Fine soup."]))
    with pytest.raises(YelpfeError, match="run `yelpfe reduce` again"):
        loaded.vectors()


def test_what_would_not_fit_in_memory_is_refused(parted, monkeypatch):
    monkeypatch.setattr(matrix, "free_memory", lambda: 1000)
    with pytest.raises(YelpfeError, match="Raise --min-df"):
        yelpfe.reduce(parted)


def test_a_small_disk_is_refused_with_a_remedy_that_reduce_has(parted, fill_disk):
    fill_disk()
    with pytest.raises(YelpfeError, match=r"disk is too small.*filter the reviews"):
        yelpfe.reduce(parted, 7, name="no-room")


def test_pca_of_identical_reviews_is_refused(store_of):
    with pytest.raises(YelpfeError, match="same vector"):
        yelpfe.reduce(store_of(["Fine soup."] * 5), then="pca")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"components": 0}, UsageError, "--components takes"),
        ({"min_df": 0.5}, UsageError, "--min-df takes"),
        ({"seed": -1}, UsageError, "--seed takes"),
        ({"then": "ica"}, UsageError, "pca or sparse-pca"),
        ({"then_components": 2}, UsageError, "with --then"),
        ({"components": 2, "then": "pca", "then_components": 3}, UsageError, "more than the 2"),
        ({"min_df": 10**6}, YelpfeError, "Lower --min-df"),
    ],
)
def test_bad_options_get_a_clear_message(parted, options, error, message):
    with pytest.raises(error, match=message):
        yelpfe.reduce(parted, **options)
