"""Entities against spaCy's whole pipeline, with the real model."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import yelpfe
from yelpfe.errors import YelpfeError
from yelpfe.featurize import featurizer_for
from yelpfe.text import entities
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings

LABELS = {"n_persons": {"PERSON"}, "n_locations": {"GPE", "LOC", "FAC"}, "n_organizations": {"ORG"}}
REVIEWS = [
    "The soup was cold. Our waiter, Michael, apologised twice. We drove back to Philadelphia hungry.",
    "",
    "It was fine. I would go again.",
    "Sarah cut my hair.\n\nShe trained in Chicago and later worked for Microsoft!",
    "We walked down Bourbon Street to the Mississippi River. It rained. Then Bank of America froze my card.",
]


@pytest.fixture(scope="module")
def whole_pipeline():
    try:
        entities.check_installed()
    except YelpfeError as missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(missing))
    import en_core_web_sm

    return en_core_web_sm.load()


@pytest.fixture(scope="module")
def expected(whole_pipeline):
    documents = list(whole_pipeline.pipe(REVIEWS))
    counts = [[sum(e.label_ in labels for e in document.ents) for labels in LABELS.values()] for document in documents]
    assert np.sum(counts, axis=0).min() >= 2
    return np.array(counts, np.int32)


def measure(texts):
    columns = featurizer_for(TextSettings(entities=True)).analyze(Strings.from_python(texts)).statistics()
    return np.column_stack([columns[name] for name in LABELS])


def test_workers_count_what_spacy_finds(expected, write_reviews, tmp_path):
    reviews = write_reviews(tmp_path / "reviews.json", REVIEWS * 100)
    store = yelpfe.extract(reviews, tmp_path / "out", entities=True, workers=2, block_size="64KB", progress=False)
    counts = store.reviews()[list(LABELS)].compute().to_numpy()
    np.testing.assert_array_equal(counts, np.tile(expected, (100, 1)), strict=True)


def test_threads_share_the_recogniser_and_neighbours_change_nothing(expected):
    with ThreadPoolExecutor(4) as pool:
        alone = np.vstack(list(pool.map(measure, [[text] for text in REVIEWS * 4])))
    np.testing.assert_array_equal(alone, np.tile(expected, (4, 1)))


@pytest.mark.usefixtures("whole_pipeline")
def test_only_the_recogniser_is_loaded_and_it_keeps_no_words():
    measure(REVIEWS)
    recogniser = entities._recogniser()
    n_strings = len(recogniser.vocab.strings)
    measure([f"We met Zq{number}x there." for number in range(200)])
    assert len(recogniser.vocab.strings) == n_strings
    assert recogniser.pipe_names == ["ner"]


@pytest.mark.usefixtures("whole_pipeline")
def test_texts_that_spacy_would_refuse():
    name = "We flew to Chicago. "
    texts = ["Wow" + "!?" * 600_000 + " " + name, "It was fine. " * 90_000 + name, name + "So \ud800 Good", name * 400]
    assert measure(texts)[:, 1].tolist() == [1, 1, 1, 400]


@pytest.mark.parametrize(
    ("text", "passages"),
    [
        ("The soup was cold. I'm sure I won't return! Nice try.\nnever again", []),
        ("It rained. We met Ana.\n\nShe left. Émile stayed", ["We met Ana.\n\nÉmile stayed"]),
        ("Bill was kind. The iPad broke.", ["Bill was kind. The iPad broke."]),
    ],
)
def test_sentences_that_cannot_hold_a_name_are_skipped(text, passages):
    assert list(entities.passages_with_names(text)) == passages


def test_a_long_text_is_cut_between_words_and_loses_none():
    text = " ".join(f"Name{number}" for number in range(2000))
    passages = list(entities.passages_with_names(text))
    assert " ".join(passages) == text
    assert max(map(len, passages)) <= 3000


def test_a_missing_model_is_reported_before_the_job_starts(cli, write_reviews, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "en_core_web_sm", None)
    reviews = write_reviews(tmp_path / "reviews.json", REVIEWS)
    finished = cli("features", reviews, "-o", tmp_path / "out", "--entities")
    assert finished.status == 1
    assert "python -m spacy download en_core_web_sm" in " ".join(finished.stderr.split())
    assert not (tmp_path / "out").exists()
