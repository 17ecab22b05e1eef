import shutil

import pytest

import yelpfe


@pytest.fixture
def own_store(store, tmp_path):
    return yelpfe.open(shutil.copytree(store.location.url, tmp_path / "store"))


@pytest.fixture
def store_of(write_reviews, tmp_path):
    """`store_of(records, **options)`."""
    return lambda records, **options: yelpfe.extract(
        write_reviews(tmp_path / "reviews.json", records), tmp_path / "store", hash_bits=12, **options
    )
