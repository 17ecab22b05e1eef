import pandas as pd
import pytest

import yelpfe


@pytest.fixture(scope="session")
def cut_store(dataset, tmp_path_factory):
    """The reviews of `store` in a few dozen parts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("yelpfe.engine.session.SMALL_JOB_TASKS", 10**9)
        return yelpfe.extract(dataset, tmp_path_factory.mktemp("cut"), block_size="50kB", hash_bits=16, progress=False)


@pytest.fixture(scope="session")
def records(dataset):
    """The input's reviews, as pandas reads them."""
    return pd.read_json(dataset / "yelp_academic_dataset_review.json", lines=True)


@pytest.fixture(scope="session")
def counts(cut_store, records):
    return cut_store.vectorizer().transform(records["text"])
