"""What every model promises."""

import importlib
import os
import pkgutil
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import yelpfe
from tests.contract.planted import write_planted
from yelpfe import YelpfeError

CASES = [
    case
    for module in pkgutil.iter_modules([str(Path(__file__).parent / "cases")])
    for case in importlib.import_module(f"tests.contract.cases.{module.name}").CASES
]
PICKLE = b"\x80"  # how every protocol since 2 begins


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """In several parts, but few enough to be worked on in this process unless a cluster is given."""
    folder = tmp_path_factory.mktemp("planted")
    write_planted(folder)
    return yelpfe.extract(folder, tmp_path_factory.mktemp("planted-store"), block_size="200kB", hash_bits=16)


@pytest.fixture(scope="module", params=CASES, ids=lambda case: case.name)
def case(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(case, planted, tmp_path_factory):
    store = copy_of(planted, tmp_path_factory.mktemp("fitted"))
    return store, case.fit(store)


def copy_of(store, folder):
    return yelpfe.open(shutil.copytree(store.location.url, folder / "store"))


def test_the_planted_answer_is_found(case, fitted):
    store, result = fitted
    case.check_planted(result, store)


def test_saving_moving_and_loading_change_nothing(case, fitted, tmp_path):
    store, result = fitted
    np.testing.assert_equal(case.outcome(case.load(copy_of(store, tmp_path))), case.outcome(result))


def test_nothing_is_saved_as_a_pickle(fitted):
    for file in filter(Path.is_file, Path(fitted[0].location.url).rglob("*")):
        assert not file.read_bytes().startswith(PICKLE)
        if file.suffix == ".npy":
            assert np.load(file, allow_pickle=False).dtype != object
        elif zipfile.is_zipfile(file):
            assert all(array.dtype != object for array in np.load(file, allow_pickle=False).values())


def test_the_number_of_workers_changes_nothing(case, fitted, planted, two_workers, tmp_path):
    store = copy_of(planted, tmp_path)
    result = case.fit(store, scheduler=two_workers)
    if case.is_repeatable:
        np.testing.assert_equal(case.outcome(result), case.outcome(fitted[1]))
    else:
        case.check_planted(result, store)


def test_the_command_prints_for_people_and_as_json(case, planted, cli, tmp_path):
    name, *options = case.command
    store = copy_of(planted, tmp_path).location
    shown, as_json = cli(name, store, *options), cli(name, store, *options, "--since", "2020-01-02", "--json")
    assert (shown.status, as_json.status) == (0, 0), shown.stderr + as_json.stderr
    assert shown.stdout.strip()
    assert "error" not in as_json.json()


def test_a_tiny_store_gets_a_clear_message(case, write_reviews, tmp_path):
    store = yelpfe.extract(write_reviews(tmp_path / "one.json", [""]), tmp_path / "store", hash_bits=16)
    with pytest.raises(YelpfeError, match=r"\w\.\s+\S+"):  # the cause, and then the remedy
        case.fit(store)


def test_a_view_without_reviews_gets_a_clear_message(case, fitted):
    store, result = fitted
    with pytest.raises(YelpfeError, match="filters"):
        case.fit(store.select(since="2030"))
    np.testing.assert_equal(case.outcome(case.load(store)), case.outcome(result))


def test_a_read_only_store_is_refused_before_the_work(planted, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: not str(path).startswith(planted.location.url))
    for fit in (yelpfe.train, yelpfe.reduce, yelpfe.topics, yelpfe.embed):
        with pytest.raises(YelpfeError, match="read-only"):
            fit(planted)


def test_an_empty_text_or_an_unknown_id_gets_a_clear_message(case, fitted):
    assert case.refusals
    for message, call in case.refusals.items():
        with pytest.raises(YelpfeError, match=message):
            call(*fitted)
