"""Counts against scikit-learn, and statistics against their definitions."""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import HashingVectorizer

from yelpfe import featurize
from yelpfe.featurize import featurizer_for
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings

DEFAULTS = TextSettings()
SKLEARN_PATTERN = r"(?u)\b\w\w+\b"

AWKWARD = [
    "",
    " \t\r\n",
    "I can't give it 1 star!!! Why?! A+ B2 McRib OK, Fine. The THE the",
    "İyi İSTANBUL ı İ aİb",  # İ lowers to two characters, and the second is no \w
    "ΟΔΟΣ ΟΔΟΣ. Σ ΑΣ'Α Α.Σ ΑΣ\u00a0Α ΑΣ\x1cΑ Α\nΣ",  # final sigma depends on both neighbours
    "\u212a \u212aeep MA\u212aE Ⱥⱥ ẞ ǅ",  # the Kelvin sign lowers to ASCII, and so makes a stop word
    "cafe\u0301 caf\u00e9 \u0301a नमस्ते",
    "很好吃。服务！ ラーメン\u3000맛집 ٣٤ ² ½",
    "😀 good😀food 👩\u200d🍳 𝐀𝐁 𐐀𐐁",
    "a.\u2028b.\u2029c.\u0085d.\u00a0e.\x1cf.\x1fg\u200bh\ufeffi",
    "nul\x00inside \x00 nul\x00 nul \x00\x00",
    "One. Two!Three? ... !\n\n_ \n- \n3.5 stars.) End.\n",
    "x" * 70_000 + " " + "É" * 3_000,
    " ".join("w" * length for length in range(1, 70)),
    "!?" * 3_000 + " " + "a-" * 3_000,
]
FRAGMENTS = [*"aZ9_.!?'- \n\t\r\x00\x1c\x85\xa0\u2028\u0301İΣΑ\u212a好😀", "The", "NOT", "good", "abcdefghijk"]
text = st.one_of(st.text(), st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=40).map("".join))
texts = st.lists(text, min_size=1, max_size=8)

OPTIONS = {
    "defaults": DEFAULTS,
    "unigrams": TextSettings(ngrams=(1, 1)),
    "bigrams alone": TextSettings(ngrams=(2, 2)),
    "up to trigrams": TextSettings(ngrams=(1, 3)),
    "long n-grams": TextSettings(ngrams=(3, 8)),
    "1 bit": TextSettings(hash_bits=1),
    "10 bits": TextSettings(hash_bits=10),
    "26 bits": TextSettings(hash_bits=26),
    "keep case": TextSettings(keep_case=True),
    "scikit-learn's pattern": TextSettings(token_pattern=SKLEARN_PATTERN),
    "scikit-learn's pattern, keep case": TextSettings(token_pattern=SKLEARN_PATTERN, keep_case=True),
    "another pattern": TextSettings(token_pattern=r"[a-z']+"),
    "a group": TextSettings(token_pattern=r"(\w)\w*", keep_case=True),
    "matches white space": TextSettings(token_pattern=r"[\w\s]+"),
    "matches nothing at all": TextSettings(token_pattern=r"[a-z]*"),
}


def vectorizer(settings):
    return HashingVectorizer(
        token_pattern=settings.token_pattern,
        lowercase=not settings.keep_case,
        ngram_range=settings.ngrams,
        n_features=2**settings.hash_bits,
        alternate_sign=False,
        norm=None,
    )


def analyze(texts, settings=DEFAULTS):
    return featurizer_for(settings).analyze(Strings.from_python(texts))


def assert_counts_equal(analysis, texts, settings=DEFAULTS):
    counts, expected = analysis.counts(), vectorizer(settings).transform(texts)
    expected.sort_indices()
    np.testing.assert_array_equal(counts.offsets, expected.indptr)
    np.testing.assert_array_equal(counts.term_ids, expected.indices)
    np.testing.assert_array_equal(counts.term_counts, expected.data)


def rows_of(columns):
    return pa.table(columns).to_pylist()


def encodable(texts):
    """scikit-learn can't hash a token that holds a lone surrogate."""
    return [text.encode(errors="replace").decode() for text in texts]


@pytest.mark.parametrize("settings", OPTIONS.values(), ids=OPTIONS)
@given(texts=texts.map(encodable))
@example(texts=AWKWARD)
@example(texts=[""])
def test_counts_equal_the_hashing_vectorizers(settings, texts):
    assert_counts_equal(analyze(texts, settings), texts, settings)


@given(texts=texts)
@example(texts=AWKWARD)
@example(texts=[""])
@example(texts=["lone \ud83d surrogate\udc00s."])
def test_statistics_equal_their_definitions(defined_statistics, texts):
    assert rows_of(analyze(texts).statistics()) == list(map(defined_statistics, texts))


def test_every_character_is_classed_as_python_classes_it(defined_statistics):
    """Beyond the second plane, a sample stands for the ideographs and the unassigned."""
    codes = [*range(0xD800), *range(0xE000, 0x20000), *range(0x20000, sys.maxunicode + 1, 257)]
    texts = ["".join(f"A{chr(code)}b " for code in codes[at : at + 64]) for at in range(0, len(codes), 64)]
    analysis = analyze(texts)
    assert_counts_equal(analysis, texts)
    assert rows_of(analysis.statistics()) == list(map(defined_statistics, texts))


def test_no_texts_give_no_rows():
    analysis = analyze([])
    assert analysis.counts().offsets.tolist() == [0]
    assert rows_of(analysis.statistics()) == []


def test_many_short_texts_stay_apart():
    texts, settings = ["same", "", "same"] * 500, TextSettings(hash_bits=26)
    assert_counts_equal(analyze(texts, settings), texts, settings)


def test_a_sliced_and_chunked_arrow_column_reads_as_its_values():
    column = pa.chunked_array([pa.array(["skipped", "İyi soup", None]).slice(1), pa.array(["", "Hot tea!"])])
    for part, expected in [(column, ["İyi soup", "", "", "Hot tea!"]), (column.slice(3), ["Hot tea!"])]:
        assert_counts_equal(featurizer_for(DEFAULTS).analyze(Strings.from_arrow(part)), expected)


def test_results_hold_while_the_word_tables_grow(defined_statistics):
    """Long words differ only in the middle, where a key made of their ends would not tell them apart."""
    for first in (0, 8_000, 4_000):
        words = [f"W{n} samestart{n:06}sameending" for n in range(first, first + 12_000)]
        texts = [" ".join(words[at : at + 50]) for at in range(0, len(words), 50)]
        analysis = analyze(texts)
        assert_counts_equal(analysis, texts)
        assert rows_of(analysis.statistics()) == list(map(defined_statistics, texts))


@pytest.mark.parametrize("limit", ["MAX_KNOWN_WORDS", "MAX_KNOWN_BYTES"])
def test_a_full_cache_is_replaced_and_changes_nothing(monkeypatch, defined_statistics, limit):
    analyze(AWKWARD)
    before = featurizer_for(DEFAULTS)
    assert featurizer_for(DEFAULTS) is before
    monkeypatch.setattr(featurize, limit, 10)
    assert featurizer_for(DEFAULTS) is not before
    analysis = analyze(AWKWARD[::-1])
    assert_counts_equal(analysis, AWKWARD[::-1])
    assert rows_of(analysis.statistics()) == list(map(defined_statistics, AWKWARD[::-1]))


def test_threads_do_not_share_working_arrays():
    def check(number):
        texts = [f"thread {number} word{n} " * (number + 1) for n in range(300)]
        assert_counts_equal(analyze(texts), texts)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(check, range(12)))


@pytest.mark.parametrize("name", ["defaults", "keep case", "matches white space"])
def test_the_tally_counts_tokens_across_analyses(name):
    settings = OPTIONS[name]
    featurizer = featurizer_for(settings)
    featurizer.analyze(Strings.from_python(["known but never tallied"]))
    tally = featurizer.new_tally()
    for texts in (AWKWARD, AWKWARD[2:5]):
        tally.add(featurizer.analyze(Strings.from_python(texts)).tokens)
    words, counts, doc_freq = tally.totals()

    tokens = list(map(vectorizer(settings).set_params(ngram_range=(1, 1)).build_analyzer(), AWKWARD + AWKWARD[2:5]))
    assert dict(zip(words.to_python(), counts, strict=True)) == Counter(t for row in tokens for t in row)
    assert dict(zip(words.to_python(), doc_freq, strict=True)) == Counter(t for row in tokens for t in set(row))
