"""Means and neighbours, against scikit-learn's tokens and gensim's own arithmetic."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from sklearn.feature_extraction.text import CountVectorizer

import yelpfe
from yelpfe import UsageError, YelpfeError

QUICK = {"dimensions": 8, "epochs": 1, "progress": False}
TEXTS = ["The waiters kept rolling their eyes.", "Two Tacos and ice cream!", "A taco, a roll, ice cream. Crème brûlée?"]


def defined_means(embedding, token_lists):
    vector_of = dict(zip(embedding.words, embedding.vectors, strict=True))
    known = ([vector_of[token] for token in tokens if token in vector_of] for tokens in token_lists)
    return np.array([np.mean(vectors or [np.zeros(embedding.dimensions)], axis=0) for vectors in known])


def analyzer_of(store):
    return CountVectorizer(**store.settings.analysis()).build_analyzer()


@pytest.mark.parametrize("filters", [{}, {"sample": 0.5}], ids=["whole", "filtered"])
def test_words_and_review_vectors_are_those_of_the_view(own_store, filters):
    view = own_store.select(**filters)
    embedding = yelpfe.embed(view, max_words=150, **QUICK)
    reviews = view.reviews().compute()
    tokens = list(map(analyzer_of(view), reviews["text"]))
    counts = Counter(token for review in tokens for token in review)
    commonest = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:150]
    assert list(zip(embedding.words, embedding.counts, strict=True)) == commonest

    saved = pd.read_parquet(embedding.review_folder.url)
    assert saved.equals(embedding.review_vectors())
    assert list(saved.pop("review_id")) == list(reviews["review_id"])
    vectors = saved.to_numpy()
    np.testing.assert_array_equal(embedding.transform(reviews["text"]), vectors)
    np.testing.assert_allclose(vectors, defined_means(embedding, tokens), atol=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"food": True},
        {"stem": "porter", "stop_words": "english"},
        {"lemmatize": True, "strip_accents": "ascii"},
        {"min_df": 2},
        {"token_pattern": r"ice cream|\w+"},
    ],
    ids=str,
)
def test_means_follow_the_stores_tokens(store_of, options):
    store = store_of([*TEXTS * 5, "", "Unheard"], **options)
    embedding, analyze = yelpfe.embed(store, food=True, **QUICK), analyzer_of(store)
    np.testing.assert_allclose(embedding.transform(TEXTS), defined_means(embedding, map(analyze, TEXTS)), atol=1e-6)

    foods = ["", "taco ice cream", "taco roll ice cream creme brulee"] * 5 + ["", ""]
    vectors = embedding.review_vectors().filter(like="dimension_").to_numpy()
    assert list(vectors.any(axis=1)) == list(map(bool, foods))
    np.testing.assert_allclose(vectors, defined_means(embedding, map(analyze, foods)), atol=1e-6)
    assert embedding.nearest("Tacos")


def test_texts_without_a_known_word_are_zeros(store_of):
    embedding = yelpfe.embed(store_of(TEXTS * 5), **QUICK)
    for food in (False, True):
        np.testing.assert_array_equal(embedding.transform(["", None, np.nan, "Zzz"], food=food), np.zeros((4, 8)))
    assert embedding.transform([]).shape == (0, 8)
    assert embedding.transform("One taco").shape == (1, 8)
    with pytest.raises(UsageError, match="not int"):
        embedding.transform([3])


def test_neighbours_are_gensims(own_store):
    embedding = yelpfe.embed(own_store, review_vectors=False, **QUICK)
    oracle = KeyedVectors(embedding.dimensions)
    oracle.add_vectors(embedding.words, embedding.vectors)
    words, scores = zip(*oracle.most_similar("pizza", topn=5), strict=True)
    found = embedding.nearest("Pizza", 5)
    assert tuple(one.word for one in found) == words
    np.testing.assert_allclose([one.score for one in found], scores, atol=1e-5)
    with pytest.raises(YelpfeError, match="'xqzw' has no vector"):
        embedding.nearest("pizza xqzw")


def test_a_listed_stem_can_be_asked_for(store_of):
    embedding = yelpfe.embed(store_of(["Cheese, please"] * 5, stem="porter"), **QUICK)
    assert [embedding.nearest(word)[0].word for word in ("cheese", "pleas")] == ["pleas", "chees"]


def test_new_text_needs_no_heavy_library(store_of, tmp_path):
    embedding = yelpfe.embed(store_of(TEXTS * 5), **QUICK)
    np.save(tmp_path / "vectors.npy", embedding.vectors[:2])
    script = """
import sys, numpy as np
from yelpfe.embedding.vectors import Lexicon, Strings, WordVectors
from yelpfe.text.settings import TextSettings
fitted = WordVectors(Lexicon(Strings.from_python(["a", "taco"]), TextSettings()), np.ones(2), np.load("vectors.npy"))
assert fitted.transform("A taco").any() and fitted.transform("A taco", food=True).any() and fitted.nearest("a")
print(*{"gensim", "pandas", "scipy.sparse", "sklearn"} & sys.modules.keys())
"""
    finished = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert finished.stdout.split() == []
