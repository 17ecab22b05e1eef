"""Stop words, accents, stems, lemmas, tokenizer functions and exact vocabularies, against scikit-learn and NLTK."""

import pickle
import re
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem import PorterStemmer, SnowballStemmer
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, HashingVectorizer, TfidfVectorizer

import yelpfe
from yelpfe.engine import session
from yelpfe.featurize import featurizer_for
from yelpfe.text.settings import DEFAULT_PATTERN, SKLEARN_PATTERN, TextSettings
from yelpfe.text.strings import Strings

PIECES = [*"  \n.!?'’´¨½ﬁİΣßé\u0301\u2028\x85\xa0\u1680™…日한", "The", "not", "running", "dishes", "We", "ll", "café"]
texts_of_pieces = st.lists(st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8")).map("".join), min_size=1)
ORACLE = {"token_pattern": DEFAULT_PATTERN, "ngram_range": (1, 2)}
HASHED = {"alternate_sign": False, "norm": None}


def counts_of(texts, **options):
    offsets, ids, counts = featurizer_for(TextSettings(**options)).analyze(Strings.from_python(texts)).counts()
    return csr_matrix((counts, ids, offsets), shape=(len(texts), 2**20), copy=True)


def assert_equal(ours, theirs):
    assert ours.shape == theirs.shape
    assert (ours != theirs).nnz == 0


@pytest.mark.parametrize("strip_accents", [None, "ascii", "unicode"])
@pytest.mark.parametrize(("stop_words", "keep_case"), [("english", False), (["not", "cafe", "We"], True)])
@pytest.mark.filterwarnings("ignore:Your stop_words")
@given(texts=texts_of_pieces)
def test_accents_and_stop_words(texts, strip_accents, stop_words, keep_case):
    options = {"strip_accents": strip_accents, "stop_words": stop_words}
    oracle = HashingVectorizer(**ORACLE, **HASHED, **options, lowercase=not keep_case)
    assert_equal(counts_of(texts, **options, keep_case=keep_case), oracle.transform(texts))


@pytest.mark.parametrize(("name", "stemmer"), [("porter", PorterStemmer()), ("snowball", SnowballStemmer("english"))])
@pytest.mark.parametrize("pattern", [DEFAULT_PATTERN, r"\S+"])
@given(texts=texts_of_pieces)
def test_stems_come_after_stop_words_and_before_ngrams(texts, name, stemmer, pattern):
    def stems(text):
        return [stemmer.stem(token) for token in re.findall(pattern, text) if token not in ENGLISH_STOP_WORDS]

    expected = HashingVectorizer(tokenizer=stems, token_pattern=None, ngram_range=(1, 2), **HASHED).transform(texts)
    options = {"stem": name, "stop_words": "english", "token_pattern": pattern}
    assert_equal(counts_of(texts, **options), expected)
    assert_equal(TextSettings(**options).vectorizer().transform(texts), expected)


def test_lemmas_are_base_forms():
    assert_equal(counts_of(["The lions ran"], lemmatize=True), counts_of(["the lion run"]))


def test_a_file_of_stop_words_is_recorded(write_reviews, tmp_path, cli):
    (tmp_path / "stop.txt").write_bytes("\ufeffsoup\r\ncrème\r\n\r\n".encode())
    reviews = write_reviews(tmp_path / "reviews.json", ["Fine soup, crème."])
    assert cli("features", reviews, "-o", tmp_path / "store", "--stop-words", tmp_path / "stop.txt").status == 0
    (tmp_path / "stop.txt").unlink()
    store = yelpfe.open(tmp_path / "store")
    assert store.words().word.tolist() == ["fine"]
    assert store.vectorizer().build_analyzer()("Hot soup") == ["hot"]
    assert cli("features", reviews, "-o", tmp_path / "other", "--stop-words", "englsh").status == 2


@pytest.fixture
def exact_store(write_reviews, tmp_path):
    def make(texts, **options):
        options = {"ngrams": (1, 1), "token_pattern": SKLEARN_PATTERN, "min_df": 1} | options
        return yelpfe.extract(write_reviews(tmp_path / "in.json", texts), tmp_path / "store", overwrite=True, **options)

    return make


def test_foxes_and_dogs(exact_store):
    texts = ["quick brown fox", "brown dog", "gray fox", "gray dog", "fox"]
    expected = TfidfVectorizer().fit_transform(texts).toarray()
    np.testing.assert_allclose(exact_store(texts).matrix("tfidf").toarray(), expected)


def test_lions(exact_store):
    texts = [
        "The lion is the king of the jungle",
        "Lions have lifespans of a decade",
        "The lion is an endangered species",
    ]
    counts = exact_store(texts).matrix("counts")
    assert counts.shape == (3, 13)
    assert_equal(counts, CountVectorizer().fit_transform(texts))


def test_only_bigrams_see_what_not_applies_to(exact_store):
    texts = ["The movie was good and not boring", "The movie was not good and boring"]
    unigrams, bigrams = (exact_store(texts, ngrams=(n, n)).matrix("counts").toarray() for n in (1, 2))
    assert (unigrams[0] == unigrams[1]).all()
    assert (bigrams[0] != bigrams[1]).any()


def test_ties_go_to_the_first_in_the_alphabet(exact_store):
    assert exact_store(["dd cc bb", "aa dd"], max_terms=3).terms().term.tolist() == ["aa", "bb", "dd"]


@pytest.mark.parametrize("workers", [None, 2])
def test_a_vocabulary_over_many_blocks_equals_count_vectorizers(dataset, store, tmp_path, monkeypatch, workers):
    monkeypatch.setattr(session, "SMALL_JOB_TASKS", 100)
    monkeypatch.setattr("yelpfe.extraction.vocabulary.SPILLED_BYTES_PER_TASK", 400_000)
    texts = store.reviews().text.compute()
    oracle = CountVectorizer(**ORACLE, min_df=3)
    expected, names = oracle.fit_transform(texts), oracle.get_feature_names_out()
    kept = np.sort(np.argsort(-expected.sum(axis=0).A1, kind="stable")[:2000])
    exact = yelpfe.extract(dataset, tmp_path / "store", min_df=3, max_terms=2000, block_size="500KB", workers=workers)
    assert exact.terms().term.tolist() == names[kept].tolist()
    assert exact.terms().doc_freq.tolist() == expected[:, kept].getnnz(axis=0).tolist()
    assert_equal(exact.matrix("counts"), expected[:, kept])
    assert_equal(exact.vectorizer().transform(texts), expected[:, kept])
    assert exact.schema.names == store.schema.names
    with pytest.raises(yelpfe.YelpfeError, match="takes no --append"):
        yelpfe.extract(dataset, tmp_path / "store", append=True)


def test_a_vocabulary_that_would_be_empty_is_refused_with_its_cause(write_reviews, layouts, tmp_path):
    with pytest.raises(yelpfe.YelpfeError, match="Give a review file too"):
        yelpfe.extract(layouts / "businesses" / "2022.json", tmp_path / "store", min_df=2)
    reviews = tmp_path / "reviews.json"
    write_reviews(reviews, [{"text": "fox"}, {"text": "dog"}])
    with pytest.raises(yelpfe.YelpfeError, match="Lower --min-df"):
        yelpfe.extract(reviews, tmp_path / "store", min_df=2)
    assert yelpfe.extract(reviews, tmp_path / "store", min_df=1).terms().term.tolist() == ["dog", "fox"]


def test_a_model_carries_its_vocabulary_and_stems(dataset, tmp_path):
    store = yelpfe.extract(dataset, tmp_path / "store", max_terms=500, stem="porter")
    yelpfe.train(store, model="nb")
    texts, stored = store.reviews().text.compute()[:50], yelpfe.predict(store).to_pandas()[:50]
    shutil.move(tmp_path / "store" / "models" / "default", tmp_path / "model")
    shutil.rmtree(tmp_path / "store")
    model = yelpfe.load_model(tmp_path / "model")
    np.testing.assert_allclose(model.predict_proba(texts), stored.filter(like="p_"))
    np.testing.assert_allclose(
        pickle.loads(pickle.dumps(model.to_sklearn())).predict_proba(texts), stored.filter(like="p_")
    )
    assert model.explain("unheard-of xyzzy").terms == model.explain("of").terms


def test_a_tokenizer_function_is_used_and_never_saved(dataset, tmp_path):
    def halves(text):
        return [word[: len(word) // 2 + 1] for word in text.split()]

    store = yelpfe.extract(dataset, tmp_path / "store", tokenizer=halves, workers=2, block_size="1MB")
    texts = store.reviews().text.compute()
    oracle = HashingVectorizer(tokenizer=halves, token_pattern=None, ngram_range=(1, 2), **HASHED)
    assert_equal(store.matrix("counts"), oracle.transform(texts))
    expected = yelpfe.train(tmp_path / "store", model="nb")
    with pytest.raises(yelpfe.YelpfeError, match="Pass it again"):
        expected.predict(texts[:5])
    with pytest.raises(yelpfe.YelpfeError, match="not the tokenizer"):
        yelpfe.open(tmp_path / "store", tokenizer=str.split)
    predictions = yelpfe.load_model(tmp_path / "store", tokenizer=halves).predict(texts).tolist()
    assert predictions == yelpfe.predict(tmp_path / "store").to_pandas().prediction.tolist()
    assert yelpfe.predict(store, dataset).to_pandas().prediction.tolist() == predictions
    assert yelpfe.load_model(store).predict(texts[:5]).tolist() == predictions[:5]
