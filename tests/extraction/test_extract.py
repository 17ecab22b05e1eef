import json

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import HashingVectorizer

import yelpfe
from yelpfe import UsageError, YelpfeError


@pytest.fixture(autouse=True)
def _no_cluster(monkeypatch):
    monkeypatch.setattr("yelpfe.engine.session.SMALL_JOB_TASKS", 10**9)


def rows_of(store):
    return pq.read_table((store.location / "reviews").url).to_pylist()


def expected_counts(texts, **options):
    defaults = {"token_pattern": r"\w+|[!?]", "ngram_range": (1, 2), "n_features": 2**20}
    return HashingVectorizer(**defaults | options, alternate_sign=False, norm=None).transform(texts)


def test_the_store_holds_each_reviews_counts_and_statistics(store, dataset, defined_statistics):
    lines = (dataset / "yelp_academic_dataset_review.json").read_bytes().splitlines()
    texts = [json.loads(line)["text"] for line in lines]
    assert (store.matrix("counts") != expected_counts(texts)).nnz == 0
    for row, text in zip(rows_of(store), texts, strict=True):
        assert row.items() >= (defined_statistics(text) | {"text": text}).items()


@settings(max_examples=15)
@given(texts=st.lists(st.text() | st.just("İyi\u2028ΟΔΟΣ\x85\x00"), min_size=1, max_size=6), size=st.integers(90, 900))
def test_any_text_comes_through_any_block_size(tmp_path_factory, write_reviews, texts, size):
    folder = tmp_path_factory.mktemp("any")
    store = yelpfe.extract(write_reviews(folder / "in.json", texts), folder / "store", block_size=size, hash_bits=12)
    assert [row["text"] for row in rows_of(store)] == texts
    assert (store.matrix("counts") != expected_counts(texts, n_features=2**12)).nnz == 0


@pytest.mark.parametrize("block_size", [77_777, "1MB"])
def test_the_block_size_changes_only_the_parts(tmp_path, dataset, store, assert_same_store, block_size):
    cut = yelpfe.extract(dataset, tmp_path, block_size=block_size)
    assert yelpfe.info(cut).parts > yelpfe.info(store).parts
    assert_same_store(cut, store)


@pytest.mark.parametrize("beyond", [-1, 0, 1])
def test_a_block_may_end_at_a_lines_end(tmp_path, write_reviews, beyond):
    reviews = write_reviews(tmp_path / "in.json", ["one", "two", "six", "long " * 200, "ten"])
    store = yelpfe.extract(reviews, tmp_path / "store", block_size=reviews.read_bytes().index(b"\n") + 1 + beyond)
    assert [row["review_id"] for row in rows_of(store)] == ["r0", "r1", "r2", "r3", "r4"]


def test_forgetting_words_between_blocks_changes_nothing(tmp_path, dataset, store, assert_same_store, monkeypatch):
    monkeypatch.setattr("yelpfe.featurize.MAX_KNOWN_WORDS", 100)
    assert_same_store(yelpfe.extract(dataset, tmp_path, block_size="500kB"), store)


def test_options_reach_the_counts_and_the_manifest(tmp_path, write_reviews, cli):
    texts = ["Can't BEAT it, can't beat IT!", "", "Two\nlines"]
    options = ["--ngrams", "2-3", "--hash-bits", 9, "--keep-case", "--token-pattern", r"\S+"]
    done = cli("features", write_reviews(tmp_path / "in.json", texts), "-o", tmp_path / "store", *options, "--json")
    assert done.json().items() >= {"reviews": 3, "businesses": 0, "rejected": 0}.items()
    store = yelpfe.open(tmp_path / "store")
    expected = expected_counts(texts, ngram_range=(2, 3), n_features=512, lowercase=False, token_pattern=r"\S+")
    assert (store.matrix("counts") != expected).nnz == 0
    assert (store.vectorizer().transform(texts) != expected).nnz == 0


def test_files_are_taken_in_the_order_given(tmp_path, write_reviews):
    files = [write_reviews(tmp_path / f"{name}.json", [name]) for name in ("z", "a")]
    assert [row["text"] for row in rows_of(yelpfe.extract(files, tmp_path / "store"))] == ["z", "a"]


def test_a_second_run_rewrites_nothing_unless_the_input_changed(tmp_path, write_reviews):
    reviews, manifest = write_reviews(tmp_path / "in.json", ["one"]), tmp_path / "store" / "manifest.json"
    yelpfe.extract(reviews, tmp_path / "store")
    written = manifest.stat().st_mtime_ns
    yelpfe.extract(reviews, tmp_path / "store")
    assert manifest.stat().st_mtime_ns == written
    with pytest.raises(YelpfeError, match="has changed"):
        yelpfe.extract(write_reviews(reviews, ["one", "two"]), tmp_path / "store")


def test_reviews_without_any_term_make_a_store(tmp_path, write_reviews):
    store = yelpfe.extract(write_reviews(tmp_path / "in.json", ["", "..."]), tmp_path / "store")
    assert (len(store), store.matrix().nnz, len(store.terms()), len(store.words())) == (2, 0, 0, 0)


def test_businesses_alone_make_a_store(tmp_path, layouts, store):
    alone = yelpfe.extract(layouts / "businesses" / "2022.json", tmp_path)
    assert list(alone.businesses()) == list(store.businesses())
    assert "08002" in alone.businesses()["postal_code"].tolist()
    with pytest.raises(YelpfeError, match="holds no reviews"):
        alone.reviews()


@pytest.mark.parametrize(
    "options", [{"workers": 0}, {"block_size": "big"}, {"hash_bits": 0}, {"ngrams": (1, 2, 3)}, {"colour": 1}], ids=str
)
def test_wrong_usage_is_refused_before_anything_is_written(tmp_path, dataset, options):
    with pytest.raises(UsageError):
        yelpfe.extract(dataset, tmp_path / "store", **options)
    assert not (tmp_path / "store").exists()
