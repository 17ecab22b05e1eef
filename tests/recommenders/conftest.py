import json

import pytest

import yelpfe
from tests.contract.planted import write_planted


@pytest.fixture(scope="session")
def planted_records(tmp_path_factory):
    """The reviews and the businesses of the contract suite."""
    folder = tmp_path_factory.mktemp("planted")
    write_planted(folder)
    return [
        list(map(json.loads, (folder / f"{name}.json").read_text().splitlines())) for name in ("review", "business")
    ]


@pytest.fixture(scope="session")
def build(tmp_path_factory, write_reviews):
    """`build(reviews, businesses)` gives a new store. A review may leave fields out."""

    def make(reviews, businesses=()):
        folder = tmp_path_factory.mktemp("input")
        write_reviews(folder / "review.json", reviews)
        if businesses:
            (folder / "business.json").write_text("".join(json.dumps(one) + "\n" for one in businesses))
        return yelpfe.extract(folder, tmp_path_factory.mktemp("store"), hash_bits=16, progress=False)

    return make
