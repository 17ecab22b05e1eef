"""Fixtures for the whole suite. All data in it is invented."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

import yelpfe
from yelpfe.cli import app

# No deadline: an example's first call may compile a kernel. HYPOTHESIS_PROFILE=thorough searches at random.
settings.register_profile(
    "quick", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=1000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str

    def json(self):
        return json.loads(self.stdout)


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """A folder with 3,000 invented reviews and their businesses, under Yelp's file names."""
    folder = tmp_path_factory.mktemp("dataset")
    yelpfe.generate(folder, reviews=3000)
    return folder


@pytest.fixture(scope="session")
def store(dataset, tmp_path_factory):
    """The store of `dataset`. Tests share it: copy it before training into it or changing it."""
    return yelpfe.extract(dataset, tmp_path_factory.mktemp("store"), progress=False)


@pytest.fixture(scope="session")
def layouts():
    return Path(__file__).parent / "data" / "layouts"


@pytest.fixture(scope="session")
def write_reviews():
    """`write_reviews(path, records)` writes JSON Lines and returns the path. A record is some fields, or a text."""

    def complete(number, record):
        defaults = {
            "review_id": f"r{number}",
            "user_id": f"u{number % 7}",
            "business_id": f"b{number % 3}",
            "stars": float(number % 5 + 1),
            "useful": 0,
            "funny": 0,
            "cool": 0,
            "text": "Fine soup.",
            "date": "2020-01-01 12:00:00",
        }
        return defaults | ({"text": record} if isinstance(record, str) else record)

    def write(path, records):
        lines = (json.dumps(complete(*numbered), ensure_ascii=False) + "\n" for numbered in enumerate(records))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes("".join(lines).encode())
        return path

    return write


@pytest.fixture(scope="session")
def cli():
    """`cli("info", path, "--json")` runs the command line in this process. What would be a traceback is raised."""

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), prog_name="yelpfe", catch_exceptions=False)
        return Finished(result.exit_code, result.stdout, result.stderr)

    return run
