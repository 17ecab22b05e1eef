import functools
import gzip
import random
from collections import defaultdict

import pytest
from nltk.corpus.reader.wordnet import WordNetCorpusReader
from nltk.stem import WordNetLemmatizer

from yelpfe.text.lemmas import WORDNET, lemmatize

ORDER = {"v": "verb", "n": "noun", "a": "adj", "r": "adv"}


def table(name):
    return [line.split() for line in gzip.decompress((WORDNET / f"{name}.txt.gz").read_bytes()).decode().splitlines()]


@pytest.fixture(scope="module")
def wordnet():
    """NLTK's reader, given the shipped tables in place of the files that it would download."""
    reader = WordNetCorpusReader.__new__(WordNetCorpusReader)
    reader._lemma_pos_offset_map, reader._exception_map = defaultdict(set), {}
    for pos, name in ORDER.items():
        reader._exception_map[pos] = {form: bases for form, *bases in table(f"{name}_exceptions")}
        for (lemma,) in table(f"{name}_lemmas"):
            reader._lemma_pos_offset_map[lemma].add(pos)
    return reader


def nltk_lemma(wordnet, word):
    lemmatizer = WordNetLemmatizer()
    lemmatizer._morphy = wordnet._morphy
    return next((lemmatizer.lemmatize(word, pos) for pos in ORDER if wordnet.morphy(word, pos)), word)


def test_every_irregular_form_is_as_in_nltk(wordnet):
    forms = [form for exceptions in wordnet._exception_map.values() for form in exceptions]
    assert len(forms) > 5000
    assert list(map(lemmatize, forms)) == list(map(functools.partial(nltk_lemma, wordnet), forms))


def test_every_rule_is_as_in_nltk(wordnet):
    rules = {rule for rules in wordnet.MORPHOLOGICAL_SUBSTITUTIONS.values() for rule in rules}
    lemmas = random.Random(0).sample(sorted(wordnet._lemma_pos_offset_map), 5000)
    forms = [lemma.removesuffix(base) + ending for lemma in ["", *lemmas] for ending, base in [("", ""), *rules]]
    assert list(map(lemmatize, forms)) == list(map(functools.partial(nltk_lemma, wordnet), forms))


@pytest.mark.parametrize(
    ("token", "lemma"),
    [
        ("ran", "run"),
        ("lions", "lion"),
        ("was", "be"),
        ("has", "have"),
        ("fries", "fry"),
        ("children", "child"),
        ("tastiest", "tasty"),
    ],
)
def test_base_forms(token, lemma):
    assert lemmatize(token) == lemma


@pytest.mark.parametrize("token", ["customer", "offer", "boss", "better", "saw", "Lions", "yummmms", "!", "", "\ud800"])
def test_tokens_that_stay(token):
    assert lemmatize(token) == token
