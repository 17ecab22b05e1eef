"""Readability against its definitions."""

import re

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import yelpfe
from yelpfe.featurize import featurizer_for
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings

SILENT_E = re.compile(r"([^aeiouy]e|[^aeiouydt]ed|[^aeiouycghsxz]es)$")
SYLLABIC_L = re.compile(r"[^aeiouyl]le[ds]?$")
FRAGMENTS = [*"aeEyldstcbZ@[`{'-!?. \n7²٣½é\u212a😀", "le", "ed", "es", "ta"]


def measure(texts):
    return featurizer_for(TextSettings(readability=True)).analyze(Strings.from_python(texts)).statistics()


def syllables(word):
    total = 0
    for run in map(str.lower, re.findall("[A-Za-z]+", word)):
        groups = len(re.findall("[aeiouy]+", run))
        total += groups - bool(groups > 1 and SILENT_E.search(run) and not SYLLABIC_L.search(run))
    return max(total, 1)


@given(texts=st.lists(st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=60).map("".join), max_size=8))
@example(texts=["", " ", "?!", "Wow!!! 5 stars? $12.50 each.\nNo end", "e" * 300 + "be"])
def test_columns_equal_their_definitions(defined_statistics, texts):
    columns = measure(texts)
    for row, text in enumerate(texts):
        words = text.split()
        per_sentence = len(words) / max(defined_statistics(text)["n_sentences"], 1)
        per_word = sum(map(syllables, words)) / max(len(words), 1)
        expected = {
            "flesch_reading_ease": 206.835 - 1.015 * per_sentence - 84.6 * per_word if words else 0,
            "flesch_kincaid_grade": 0.39 * per_sentence + 11.8 * per_word - 15.59 if words else 0,
            "n_exclamation_marks": text.count("!"),
            "n_question_marks": text.count("?"),
            "n_digits": sum(map(str.isdigit, text)),
        }
        assert {name: columns[name][row] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("count", "words"),
    [
        (1, "the wine, LIKED tastes whale grilled free you'll 42 &"),
        (2, "table tables bottled waited prices dishes coffee home-made"),
        (3, "delicious Beautiful! recommends"),
    ],
)
def test_syllables_of_english_words(count, words):
    assert measure(words.split())["flesch_kincaid_grade"] == pytest.approx(0.39 + 11.8 * count - 15.59)


def test_a_store_holds_the_columns(write_reviews, tmp_path):
    reviews = write_reviews(tmp_path / "reviews.json", ["The cat sat on the mat.", "10 of 10! Why not?!"])
    frame = yelpfe.extract(reviews, tmp_path / "out", readability=True, progress=False).reviews().compute()
    assert frame.flesch_reading_ease[0] == pytest.approx(116.145)
    assert frame.flesch_kincaid_grade[0] == pytest.approx(-1.45)
    counts = frame[["n_exclamation_marks", "n_question_marks", "n_digits"]].to_numpy()
    np.testing.assert_array_equal(counts, np.array([[0, 0, 0], [2, 1, 4]], np.int32), strict=True)
