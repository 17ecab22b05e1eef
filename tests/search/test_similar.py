import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity, euclidean_distances

import yelpfe
from yelpfe import UsageError
from yelpfe.search import corpus, nearest
from yelpfe.store.scan import Scan
from yelpfe.store.snippets import SNIPPET_CHARACTERS, snippet_of

TEXTS = ["The pizza was cold and the waiter was rude!", "amazing amazing tacos, qqqq zzzz", "décor"]


def brute_force(store, view, texts):
    queries = TfidfTransformer().fit(store.matrix("counts")).transform(store.vectorizer().transform(texts))
    return cosine_similarity(queries, view.matrix()), euclidean_distances(queries, view.matrix())


@pytest.mark.parametrize("filters", [{}, {"since": "2019", "sample": 0.5}])
@pytest.mark.parametrize("compute", [{}, {"workers": 1}, {"keep_in_memory": False}])
def test_matches_are_those_of_brute_force(cut_store, filters, compute, monkeypatch):
    monkeypatch.setattr(nearest, "QUERIES_AT_A_TIME", 20)
    view = cut_store.select(**filters)
    reviews, names = view.reviews().compute(), cut_store.businesses().set_index("business_id").name
    texts = [*TEXTS, *(text + " again" for text in reviews.text[:25])]
    cosines, distances = brute_force(cut_store, view, texts)
    for query, found in yelpfe.similar(view, texts, **compute).to_pandas().groupby("query"):
        best = np.argsort(-cosines[query], kind="stable")[:10]
        expected = reviews.iloc[best]
        assert found.review_id.tolist() == expected.review_id.tolist()
        assert found.stars.tolist() == expected.stars.tolist()
        assert found.business.tolist() == names[expected.business_id].tolist()
        assert found.snippet.tolist() == expected.text.map(snippet_of).tolist()
        np.testing.assert_allclose(found[["score", "distance"]].T, [cosines[query, best], distances[query, best]])


def test_a_review_is_found_outside_the_view_and_is_not_its_own_match(cut_store):
    old = cut_store.select(until="2015").reviews().compute().iloc[0]
    assert yelpfe.similar(cut_store, review=old.review_id) == yelpfe.similar(cut_store, old.text, top=11)[1:]
    recent = cut_store.select(since="2016")
    assert yelpfe.similar(recent, review=old.review_id) == yelpfe.similar(recent, old.text)


def test_ties_keep_the_stores_order_and_reviews_without_a_shared_term_are_left_out(write_reviews, tmp_path):
    twice = {"review_id": "twice", "text": "hot soup"}
    reviews = write_reviews(tmp_path / "in.json", [twice, "", "hot soup", "cake", twice, "soup " * 300, "hot soup"])
    store = yelpfe.extract(reviews, tmp_path / "store")
    assert [match.review_id for match in yelpfe.similar(store, review="twice", top=10**9)] == ["r2", "r6", "r5"]
    assert [match.review_id for match in yelpfe.similar(store, review="twice", top=1)] == ["r2"]
    assert yelpfe.similar(store, "bread") == []


def test_a_view_is_read_once_and_freed_with_its_last_reference(cut_store, monkeypatch):
    view, read, columns = cut_store.select(since="2010"), Scan.read, set()
    first = yelpfe.similar(view, TEXTS)
    monkeypatch.setattr(Scan, "read", lambda scan, piece, names: columns.update(names) or read(scan, piece, names))
    assert yelpfe.similar(view, TEXTS) == first
    assert "term_ids" not in columns
    kept = weakref.ref(corpus.corpus_of(view, may_keep=True))
    del view
    gc.collect()
    assert kept() is None


def test_a_view_too_large_for_memory_is_not_kept(cut_store, monkeypatch):
    monkeypatch.setattr(corpus, "MAX_KEPT_BYTES", 1000)
    assert corpus.corpus_of(cut_store.select(since="2010"), may_keep=True).kept is None


@pytest.mark.parametrize(
    "wrong", [{}, {"text": "a", "review": "b"}, {"text": "a", "top": 0}, {"text": ["a", None]}, {"review": "\udcff"}]
)
def test_wrong_usage(cut_store, wrong):
    with pytest.raises(UsageError):
        yelpfe.similar(cut_store, **wrong)


def test_the_output_never_replaces_a_file_of_the_store(cut_store):
    with pytest.raises(UsageError, match="belongs to the store"):
        yelpfe.similar(cut_store, "soup", output=f"{cut_store.location}/words.parquet")


def test_the_command_takes_a_file_of_queries_and_saves_text_as_text(write_reviews, cli, tmp_path):
    store = yelpfe.extract(write_reviews(tmp_path / "in.json", ["=soup() \x1b[2J", "cake"]), tmp_path / "store")
    (tmp_path / "queries.txt").write_text("soup\r\n\r\ncake\r\nbread", "utf-8-sig")
    shown = cli("similar", store.location, "--queries", tmp_path / "queries.txt", "-o", tmp_path / "out.csv").stdout
    assert "=soup() \\x1b[2J" in shown
    assert "No other review shares a term with: bread" in shown
    assert pd.read_csv(tmp_path / "out.csv").snippet.tolist() == ["'=soup() \x1b[2J", "cake"]


@pytest.mark.parametrize("text", ["word " * 100, "語" * 500])
def test_a_snippet_is_the_start_of_a_long_text(text):
    snippet = snippet_of(text)
    assert SNIPPET_CHARACTERS - 10 < len(snippet) <= SNIPPET_CHARACTERS
    assert text.startswith(snippet.removesuffix("…"))
