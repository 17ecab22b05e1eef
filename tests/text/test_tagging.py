"""Parts of speech against NLTK's own tagger."""

import gzip
import json
import random
import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from nltk.tag.perceptron import PerceptronTagger

import yelpfe
from yelpfe.compiled import Scratch
from yelpfe.text.extras import SplitTexts
from yelpfe.text.interner import Interner
from yelpfe.text.splitting import split_words
from yelpfe.text.strings import Strings
from yelpfe.text.tagger_model import shipped_model
from yelpfe.text.tagging import PartsOfSpeech

ROOT = Path(__file__).parents[2]
NLTK_FILES = ROOT / "tests" / "data" / "nltk-tagger"

PENN_TAGS = {
    "n_nouns": {"NN", "NNS", "NNP", "NNPS"},
    "n_pronouns": {"PRP", "PRP$", "WP", "WP$"},
    "n_verbs": {"VB", "VBD", "VBG", "VBN", "VBP", "VBZ"},
    "n_adjectives": {"JJ", "JJR", "JJS"},
    "n_adverbs": {"RB", "RBR", "RBS", "WRB"},
}
ODD_WORDS = [
    *("well-done", "-ish", "--", "-a-b", "1999", "19999", "199x", "٢٠٢٠", "²nd", "½", "3-4"),
    *("-START-", "-END2-", "!YEAR", "!HYPHEN", "İyi", "ΟΔΟΣ", "\u212aing", "cafés", "很好吃", "😀ing", "a\x00"),
    "unbelievably" * 30,
]


@pytest.fixture(scope="module")
def nltk_tagger():
    files = (
        NLTK_FILES / f"averaged_perceptron_tagger_eng.{part}.json.gz" for part in ("weights", "tagdict", "classes")
    )
    return PerceptronTagger.decode_json_obj([json.loads(gzip.decompress(file.read_bytes())) for file in files])


@pytest.fixture(scope="module")
def our_tags():
    """One tagger for all tests, as in a worker: most batches bring it some new words."""
    known, scratch = Interner(), Scratch()
    tagger = PartsOfSpeech(known, scratch)

    def tag(texts):
        strings = Strings.from_python(texts)
        words = split_words(strings, scratch)
        return tagger.tags(SplitTexts(strings, words, known.intern(words.data, words.spans), {}))

    return tag


def nltk_tags(tagger, texts):
    return [tag for text in texts for _, tag in tagger.tag(text.split())]


word = st.sampled_from([*ODD_WORDS, "the", "The", "that", "runs", "like", "back", "."]) | st.text(max_size=5)


@given(st.lists(st.lists(word, max_size=8).map(" ".join), max_size=5))
@example(ODD_WORDS)
@example([f"We saw {word} back" for word in ODD_WORDS])
@example(["", "like", " \n", "lone \ud800 surrogate", ""])
def test_odd_words_and_the_ends_of_texts_are_tagged_as_by_nltk(nltk_tagger, our_tags, texts):
    assert our_tags(texts) == nltk_tags(nltk_tagger, texts)


def test_the_models_whole_vocabulary_is_tagged_as_by_nltk(nltk_tagger, our_tags):
    words = [feature.split()[-1] for feature in sorted(nltk_tagger.model.weights) if feature.startswith("i word ")]
    words += [word.title() for word in words[::4]] + 4 * sorted(nltk_tagger.tagdict)
    random.Random(0).shuffle(words)
    texts = [" ".join(words[i : i + 20]) for i in range(0, len(words), 20)]
    # An exact tie is settled in NLTK by the rounding of its floats.
    assert np.mean(np.array(our_tags(texts)) == np.array(nltk_tags(nltk_tagger, texts))) > 0.9998


def test_a_store_holds_the_five_counts(nltk_tagger, write_reviews, tmp_path):
    texts = [
        "Who knew? My sister and I happily ate the biggest tacos when we visited Tampa",
        "",
        "The owners , whose soup is colder than ever , should try harder",
    ]
    store = yelpfe.extract(write_reviews(tmp_path / "reviews.json", texts), tmp_path / "out", pos=True, progress=False)
    reviews = store.reviews().compute()
    for column, tags in PENN_TAGS.items():
        expected = [sum(tag in tags for tag in nltk_tags(nltk_tagger, [text])) for text in texts]
        assert reviews[column].tolist() == expected
        assert reviews[column].dtype == np.int32
        assert any(expected)


def test_the_script_rebuilds_the_shipped_model():
    rebuilt = runpy.run_path(str(ROOT / "scripts" / "build_tagger.py"))["build"](NLTK_FILES)
    for ours, shipped in zip(rebuilt, shipped_model(), strict=True):
        np.testing.assert_array_equal(ours, shipped, strict=True)
