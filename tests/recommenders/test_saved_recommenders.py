import errno
from pathlib import Path

import pytest

import yelpfe
from tests.test_startup import packages_loaded_by
from yelpfe.location import Location
from yelpfe.store.lock import locked

USER = "u-pizza-Ayr-0"


@pytest.fixture
def town(planted_records, build):
    return build(*planted_records)


def folder_of(store):
    return Path(store.location.url, "derived", "recommend")


def when_saved(store):
    return (folder_of(store) / "als.factors.npy").stat().st_mtime_ns


def test_one_fit_serves_every_city_and_outlasts_other_views(town):
    first, saved = yelpfe.recommend(town, USER), when_saved(town)
    yelpfe.recommend(town.select(city="Bath"), USER)
    assert yelpfe.recommend(town.select(until="2020-01-05"), USER) != first
    assert yelpfe.recommend(town.select(until="2020-01-02"), USER)[0].method == "popular"
    assert (yelpfe.recommend(town, USER), when_saved(town)) == (first, saved)
    assert yelpfe.recommend(town, USER, seed=1) != first


def test_a_saved_answer_loads_nothing_that_fitting_needs(town):
    yelpfe.recommend(town, USER)
    loaded = packages_loaded_by("-m", "yelpfe", "recommend", town.location.url, "--user", USER)
    assert not loaded & {"sklearn", "implicit", "dask", "distributed"}


def test_an_append_is_heeded(town, write_reviews, tmp_path):
    best = yelpfe.recommend(town, USER)[0].business_id
    added = write_reviews(tmp_path / "more.json", [{"user_id": USER, "business_id": best}])
    town = yelpfe.extract(added, town.location.url, append=True)
    assert best not in [place.business_id for place in yelpfe.recommend(town, USER, top=1000)]


def test_a_damaged_result_is_fitted_again(town):
    first = yelpfe.recommend(town, USER)
    (folder_of(town) / "als.factors.npy").write_bytes(b"cut short")
    assert yelpfe.recommend(town, USER) == first
    assert (folder_of(town) / "als.factors.npy").stat().st_size > 1000


def test_a_read_only_store_gets_an_answer(town, monkeypatch, capsys):
    def refuse(location):
        raise OSError(errno.EROFS, "Read-only file system", location.url)

    monkeypatch.setattr(Location, "make_folder", refuse)  # permissions would not stop root
    assert len(yelpfe.recommend(town, USER)) == 10
    assert "could not be saved" in capsys.readouterr().err


def test_so_does_one_that_another_job_is_saving_to(town):
    with locked(Location.of(folder_of(town))):
        assert len(yelpfe.recommend(town, USER)) == 10
    assert not (folder_of(town) / "als.factors.npy").exists()
