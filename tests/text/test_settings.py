import json
from dataclasses import asdict

import pytest
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, HashingVectorizer

from yelpfe import UsageError
from yelpfe.text.settings import TextSettings
from yelpfe.text.stop_words import shipped_stop_words


def test_the_shipped_stop_words_are_scikit_learns():
    assert shipped_stop_words("english") == ENGLISH_STOP_WORDS


def test_the_default_vectorizer_is_the_documented_one():
    documented = HashingVectorizer(
        token_pattern=r"\w+|[!?]", ngram_range=(1, 2), n_features=2**20, alternate_sign=False, norm=None
    )
    assert TextSettings().vectorizer().get_params() == documented.get_params()


def test_settings_survive_json():
    settings = TextSettings(ngrams=(2, 3), hash_bits=12, token_pattern=r"\S+", keep_case=True)
    assert TextSettings.from_json(json.loads(json.dumps(asdict(settings)))) == settings


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"ngrams": (0, 1)}, "--ngrams"),
        ({"ngrams": (2, 1)}, "--ngrams"),
        ({"ngrams": (1, 99)}, "--ngrams"),
        ({"hash_bits": 0}, "--hash-bits"),
        ({"hash_bits": 32}, "--hash-bits"),
        ({"token_pattern": "("}, "not a regular expression"),
        ({"token_pattern": "(a)(b)"}, "one capturing group"),
    ],
)
def test_impossible_settings_are_refused(options, named):
    with pytest.raises(UsageError, match=named):
        TextSettings(**options)
