import csv
import json

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import TfidfTransformer

import yelpfe
from yelpfe import UsageError, YelpfeError


@pytest.fixture(scope="module")
def view(cut_store):
    """Some of its pieces have no row."""
    return cut_store.select(sample=0.03)


@pytest.fixture(scope="module")
def reviews(view):
    return view.reviews().compute().reset_index(drop=True)


def matrix_of(frame, n_columns):
    offsets = np.cumsum([0, *frame.term_ids.map(len)])
    arrays = (np.concatenate(frame.term_weights.tolist()), np.concatenate(frame.term_ids.tolist()), offsets)
    return scipy.sparse.csr_matrix(arrays, (len(frame), n_columns))


READERS = {
    "out": lambda path, n_columns: matrix_of(pd.read_parquet(path), n_columns),
    "out.npz": lambda path, n_columns: scipy.sparse.load_npz(path),
    "out.svm": lambda path, n_columns: load_svmlight_file(path, n_features=n_columns)[0],
}


@pytest.mark.parametrize("weighting", ["tfidf", "sublinear", "counts", "binary"])
@pytest.mark.parametrize("name", READERS)
def test_every_format_holds_scikit_learns_weights(cut_store, view, reviews, tmp_path, name, weighting):
    expected = view.vectorizer().set_params(binary=weighting == "binary").transform(reviews.text)
    if weighting in ("tfidf", "sublinear"):
        expected = (
            TfidfTransformer(sublinear_tf=weighting == "sublinear").fit(cut_store.matrix("counts")).transform(expected)
        )

    exported = yelpfe.export(view, tmp_path / name, weighting=weighting)

    found = READERS[name](tmp_path / name, exported.n_term_columns)
    assert abs(found - expected).max() < 1e-15
    assert (found != view.matrix(weighting)).nnz == 0
    assert exported.reviews == len(reviews)
    assert pd.read_parquet(exported.rows_file or exported.output).review_id.tolist() == reviews.review_id.tolist()


@pytest.mark.parametrize(
    "read",
    [
        pd.read_parquet,
        lambda folder: dd.read_parquet(folder).compute(),
        lambda folder: duckdb.read_parquet(f"{folder}/*.parquet").df(),
    ],
    ids=["pandas", "dask", "duckdb"],
)
def test_parquet_opens_elsewhere_with_the_chosen_columns(view, reviews, tmp_path, read):
    yelpfe.export(view, tmp_path / "out", columns="n_words,review_id", dtype="float32")
    frame = read(tmp_path / "out")
    record = json.loads((tmp_path / "out" / "_export.json").read_text())
    assert list(frame) == ["n_words", "review_id", "term_ids", "term_weights"]
    assert frame.n_words.tolist() == reviews.n_words.tolist()
    assert (matrix_of(frame, record["details"]["n_columns"]) != view.matrix(dtype=np.float32)).nnz == 0


@pytest.mark.parametrize("name", READERS)
def test_a_cluster_writes_the_same(view, tmp_path, name, two_workers):
    yelpfe.export(view, tmp_path / name, scheduler=two_workers)
    assert (READERS[name](tmp_path / name, 2**16) != view.matrix()).nnz == 0


def test_svmlight_keeps_empty_and_unlabelled_reviews(write_reviews, tmp_path):
    records = [{"text": "", "stars": 2, "useful": 7}, {"stars": None, "useful": 0}]
    store = yelpfe.extract(write_reviews(tmp_path / "in.json", records), tmp_path / "store")
    for label, expected in (("stars", [2, np.nan]), ("useful", [7, 0])):
        yelpfe.export(store, tmp_path / "out.txt", format="svmlight", label=label)
        X, y = load_svmlight_file(tmp_path / "out.txt", n_features=2**20)
        np.testing.assert_equal(y, expected)
        assert (store.matrix() != X).nnz == 0


def test_no_cell_of_csv_is_a_formula(write_reviews, tmp_path, cli):
    texts = ["=1+1", "+SUM(A1)", "-A1", "@cmd", "\t=1", "\r=1", 'Plain, "quoted"\nété']
    records = [{"text": text, "review_id": f"-r{number}"} for number, text in enumerate(texts)]
    store = yelpfe.extract(write_reviews(tmp_path / "in.json", records), tmp_path / "store", food=True)

    assert cli("export", store.location, "-o", tmp_path / "out.csv", "--json").json()["reviews"] == len(texts)

    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows] == ["'" + text for text in texts[:-1]] + texts[-1:]
    assert all(row["review_id"].startswith("'-r") for row in rows)
    assert set(store.schema.names) - set(rows[0]) == {"term_ids", "term_counts", "food_words"}


def test_a_second_export_replaces_every_part_of_the_first(cut_store, view, tmp_path, cli):
    yelpfe.export(cut_store, tmp_path / "out")
    assert "Exported" in cli("export", cut_store.location, "-o", tmp_path / "out", "--sample", 0.03).stdout
    assert len(pd.read_parquet(tmp_path / "out")) == len(view)


@pytest.mark.parametrize("inside", ["", "reviews", "terms.parquet", "rejected", "models/default/weights.npz"])
def test_nothing_else_is_replaced(view, inside):
    with pytest.raises(YelpfeError, match="Give -o"):
        yelpfe.export(view, f"{view.location}/{inside}")


def test_neither_the_input_nor_someones_work_folder_is_replaced(tmp_path):
    (reviews := tmp_path / "reviews.csv").write_text("text,stars,term_weights\nFine soup.,5,a\n")
    (thesis := tmp_path / "mine/_work/thesis.txt").parent.mkdir(parents=True)
    thesis.write_text("Years of it.")
    store = yelpfe.extract(reviews, tmp_path / "store", keep=["term_weights"])
    for target, message in ((reviews, "made from"), (tmp_path / "mine", "_work/thesis.txt")):
        with pytest.raises(YelpfeError, match=message):
            yelpfe.export(store, target)
    with pytest.raises(UsageError, match="named term_weights"):
        yelpfe.export(store, tmp_path / "out", columns="all")
    with pytest.raises(UsageError, match="--figures"):
        yelpfe.report(store, figures=tmp_path / "store/reviews")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("out.xlsx", {}),
        ("out", {"format": "json"}),
        ("out", {"columns": "starz"}),
        ("out", {"weighting": "bm25"}),
        ("out", {"dtype": "int32"}),
        ("out", {"dtype": "nonsense"}),
        ("out.svm", {"label": "text"}),
    ],
)
def test_wrong_usage_writes_nothing(view, tmp_path, name, options):
    with pytest.raises(UsageError):
        yelpfe.export(view, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_an_empty_view_is_refused(view, tmp_path):
    with pytest.raises(YelpfeError, match="filters"):
        yelpfe.export(view.select(since="2040"), tmp_path / "out")
