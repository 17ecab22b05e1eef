"""Fixtures for the whole suite. All data in it is invented."""

import json
import os
import re
import shutil
import string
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
settings.register_profile("fuzz", settings.get_profile("thorough"), max_examples=200)  # a round of fuzz/run.py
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
def cut_store(dataset, tmp_path_factory):
    """The reviews of `store` in a few dozen parts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("yelpfe.engine.session.SMALL_JOB_TASKS", 10**9)
        return yelpfe.extract(dataset, tmp_path_factory.mktemp("cut"), block_size="50kB", hash_bits=16, progress=False)


@pytest.fixture(scope="module")
def two_workers():
    """A client of two workers with two threads each, to pass as `scheduler`."""
    from distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with Client(n_workers=2, threads_per_worker=2, set_as_default=False, **local) as client:
        yield client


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


@pytest.fixture(scope="session")
def defined_statistics():
    """A text's statistics, computed as their definitions are written."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    def measure(text):
        words = text.split()
        return {
            "n_words": len(words),
            "n_unique_words": len(set(words)),
            "n_chars": len(text),
            "word_density": len(text) / (len(words) + 1),
            "mean_word_length": sum(map(len, words)) / len(words) if words else 0,
            "n_stop_words": sum(word.lower() in ENGLISH_STOP_WORDS for word in words),
            "n_punctuation": sum(character in string.punctuation for character in text),
            "n_upper_words": len(re.findall(r"\b[A-Z0-9]+\b", text)),
            "n_title_words": len(re.findall(r"\b[A-Z][a-z]+\b", text)),
            "n_sentences": sum(bool(re.search(r"\w", piece)) for piece in re.split(r"[.!?]+(?=\s|$)|\n", text)),
        }

    return measure


@pytest.fixture(scope="session")
def assert_same_store():
    """Two stores hold the same rows and sums, however their parts were cut."""
    import pyarrow.parquet as pq

    def check(one, other):
        for path in ("reviews", "businesses.parquet", "terms.parquet", "words.parquet"):
            first, second = (pq.read_table((store.location / path).url) for store in (one, other))
            assert first.equals(second), path

    return check


@pytest.fixture
def fill_disk(monkeypatch, tmp_path):
    """After `fill_disk()`, every disk seems to have 1,000 bytes free."""
    usage = shutil.disk_usage(tmp_path)._replace(free=1000)
    return lambda: monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
