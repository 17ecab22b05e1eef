import pandas as pd
import pytest


@pytest.fixture(scope="session")
def records(dataset):
    """The input's reviews, as pandas reads them."""
    return pd.read_json(dataset / "yelp_academic_dataset_review.json", lines=True)


@pytest.fixture(scope="session")
def counts(cut_store, records):
    return cut_store.vectorizer().transform(records["text"])
