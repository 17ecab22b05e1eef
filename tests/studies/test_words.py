from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import CountVectorizer

import yelpfe

# Only the order of the words tells the last two apart.
PLANTED = [
    {"text": "superb soup", "stars": 5},
    {"text": "awful soup", "stars": 1},
    {"text": "good not bad", "stars": 5},
    {"text": "bad not good", "stars": 1},
] * 10


@pytest.fixture
def planted(write_reviews, tmp_path):
    return lambda **options: yelpfe.extract(write_reviews(tmp_path / "in.json", PLANTED), tmp_path / "store", **options)


@pytest.mark.parametrize("filters", [{}, {"city": "Tampa"}])
def test_the_commonest_words_have_exact_counts(store, filters):
    view = store.select(**filters)
    vectorizer = CountVectorizer(token_pattern=r"\w+|[!?]")
    X, column = vectorizer.fit_transform(view.reviews().text.compute()), vectorizer.vocabulary_

    words = yelpfe.terms(view, top=30)
    assert [word.count for word in words] == sorted(X.sum(axis=0).A1, reverse=True)[:30]
    for word in words:
        assert (word.count, word.doc_freq) == (X[:, column[word.term]].sum(), X[:, column[word.term]].nnz)


def test_there_may_be_fewer_words_than_asked_for(planted):
    store = planted()
    expected = Counter(word for record in PLANTED for word in record["text"].split())
    assert {word.term: word.count for word in yelpfe.terms(store, top=10**12)} == expected
    assert yelpfe.terms(store.select(since="2100")) == []


@pytest.mark.parametrize("model", ["sgd", "nb"])
def test_a_models_terms_are_words_and_pairs(planted, model):
    store = planted()
    yelpfe.train(store, model=model, test_size=0)
    terms = yelpfe.terms(store, name="default", top=4)
    assert {term.term for term in terms[:4]} == {"superb", "superb soup", "good not", "not bad"}
    assert {term.term for term in terms[4:]} == {"awful", "awful soup", "bad not", "not good"}
    assert list(np.sign([term.weight for term in terms])) == [1] * 4 + [-1] * 4
    assert not any(term.shares_column_with for term in terms)


def test_terms_that_share_a_column_are_shown_together(planted):
    store = planted(hash_bits=3)
    yelpfe.train(store, test_size=0)
    analyze, hasher = store.vectorizer().build_analyzer(), FeatureHasher(8, input_type="string")
    column = {term: hasher.transform([[term]]).indices[0] for record in PLANTED for term in analyze(record["text"])}

    terms = yelpfe.terms(store, name="default")
    assert any(term.shares_column_with for term in terms)
    for term in terms:
        assert {term.term, *term.shares_column_with} == {other for other in column if column[other] == term.column}


def test_unordered_classes_each_have_their_terms(write_reviews, tmp_path):
    dishes = {"a": "noodles", "b": "tacos", "c": "pizza"}
    file = write_reviews(tmp_path / "in.json", [{"business_id": id, "text": dish} for id, dish in dishes.items()] * 9)
    store = yelpfe.extract(file, tmp_path / "store")
    yelpfe.train(store, target="business_id", test_size=0)
    assert {term.label: term.term for term in yelpfe.terms(store, name="default", top=1) if term.weight > 0} == dishes


MEALS = [
    {"text": "Tacos, a taco and ice cream.", "date": "2019-05-01 12:00:00"},
    {"text": "A date at the pizza joint", "date": "2021-05-01 12:00:00"},
    {"text": "TACOS!", "date": "2021-05-01 12:00:00"},
    {"text": "Slow.", "date": "2021-05-01 12:00:00"},
] * 30


@pytest.mark.parametrize("options", [{}, {"food": True}, {"keep_case": True, "stem": "porter"}])
def test_the_commonest_foods_have_exact_counts(write_reviews, tmp_path, options):
    yelpfe.extract(write_reviews(tmp_path / "first.json", MEALS[:50]), tmp_path / "store", **options)
    store = yelpfe.extract(write_reviews(tmp_path / "all.json", MEALS), tmp_path / "store", append=True)
    assert len(store.pieces) == 2

    def foods(view, top=20):
        return [(one.term, one.count, one.doc_freq) for one in yelpfe.terms(view, food=True, top=top)]

    assert foods(store) == [("taco", 90, 60), ("ice cream", 30, 30), ("pizza", 30, 30)]
    assert foods(store.last_append(), top=1) == [("taco", 52, 35)]
    assert foods(store, top=1) == [("taco", 90, 60)]
    assert foods(store.select(since="2020")) == [("pizza", 30, 30), ("taco", 30, 30)]
    assert foods(store.select(since="2100")) == []


def test_foods_on_the_command_line(planted, cli):
    path = planted().location.url
    assert cli("terms", path, "--food", "--json").json() == {"terms": [{"term": "soup", "count": 20, "doc_freq": 20}]}
    assert "Commonest foods" in cli("terms", path, "--food").stdout
    refused = cli("terms", path, "--food", "--name", "default")
    assert refused.status == 2
    assert "Choose one" in refused.stderr
