"""What a released yelpfe stored must open in every later one. Never rebuild `tests/data/store-v1`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfTransformer

import yelpfe

VERSION_1 = Path(__file__).parents[1] / "data" / "store-v1"


def test_a_store_of_version_1_opens_whole():
    store = yelpfe.open(VERSION_1)
    reviews = store.reviews().compute()
    assert (len(reviews), len(store.businesses()), len(store.last_append())) == (12, 6, 4)
    counts = store.vectorizer().transform(reviews.text)
    assert (store.matrix("counts") != counts).nnz == 0
    np.testing.assert_allclose(store.matrix().toarray(), TfidfTransformer().fit_transform(counts).toarray())


def test_a_model_of_version_1_predicts_as_it_did():
    expected = json.loads(VERSION_1.with_suffix(".json").read_text("utf-8"))
    np.testing.assert_allclose(yelpfe.load_model(VERSION_1).predict_proba(expected), list(expected.values()))


@pytest.mark.parametrize(
    ("file", "load"), [("manifest.json", yelpfe.open), ("models/default/model.json", yelpfe.load_model)]
)
def test_a_newer_format_is_refused(tmp_path, file, load):
    copy = shutil.copytree(VERSION_1, tmp_path / "store")
    (copy / file).write_text(json.dumps(json.loads((copy / file).read_text()) | {"format_version": 99}))
    with pytest.raises(yelpfe.YelpfeError, match=r"format version 99.*Upgrade yelpfe"):
        load(copy)
