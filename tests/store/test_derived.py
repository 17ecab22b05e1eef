import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import yelpfe
from yelpfe import UsageError, YelpfeError
from yelpfe.engine import open_engine
from yelpfe.location import Location
from yelpfe.store.derived import deriving, read_derived
from yelpfe.store.parts import write_parts


@pytest.fixture
def own(cut_store, tmp_path):
    return yelpfe.open(shutil.copytree(cut_store.location.url, tmp_path / "store"))


def derive(view, value, *names, command="topics"):
    with deriving(view, command, "mine") as (draft, commit):
        for name in names:
            draft.save_array(name, np.full(3, value))
        return commit({"value": value})


def read(store):
    return read_derived(store.location, "topics", "mine")


def test_a_new_result_replaces_every_file_of_the_old(own, tmp_path):
    derive(own, 1, "kept", "dropped")
    derive(own, 2, "kept")
    assert (read(own).details, read(own).array("kept").tolist()) == ({"value": 2}, [2, 2, 2])
    assert {file.name for file in (tmp_path / "store/derived/mine").glob("[!.]*")} == {"kept.npy", "result.json"}
    assert yelpfe.info(own).derived == ["mine"]


def test_a_job_that_fails_leaves_the_old_result(own):
    derive(own, 1, "kept")
    with pytest.raises(FileNotFoundError):
        derive(own, 2, "kept", "no/folder")
    assert read(own).array("kept").tolist() == [1, 1, 1]


def test_a_commit_cut_short_is_finished_by_the_next_reader(own, monkeypatch):
    derive(own, 1, "one", "other")
    move = Location.move_to
    with monkeypatch.context() as patch:
        patch.setattr(Location, "move_to", lambda draft, to: 1 / 0 if "other" in to.name else move(draft, to))
        with pytest.raises(ZeroDivisionError):
            derive(own, 2, "one", "other")
    assert [read(own).array(name)[0] for name in ("one", "other")] == [2, 2]


def test_a_result_knows_its_store_and_its_view(own, write_reviews, tmp_path):
    recent = own.select(since="2020", business="most-reviewed")
    derive(recent, 1)
    assert (read(own).is_of_view(recent), read(own).is_of_view(own), read(own).is_of_store(own)) == (True, False, True)
    longer = yelpfe.extract(write_reviews(tmp_path / "more.json", ["New."]), own.location.url, append=True)
    assert not read(longer).is_of_store(longer)


def test_another_commands_result_is_neither_replaced_nor_read(own):
    derive(own, 1, command="reduce")
    with pytest.raises(UsageError, match="a result of `yelpfe reduce`"):
        derive(own, 2)
    with pytest.raises(YelpfeError, match="Make it with: yelpfe topics"):
        read(own)


def test_a_damaged_array_names_the_remedy(own, tmp_path):
    derive(own, 1, "kept")
    (tmp_path / "store/derived/mine/kept.npy").write_bytes(b"cut")
    with pytest.raises(YelpfeError, match="Run `yelpfe topics` again"):
        read(own).array("kept")


def test_parts_hold_a_row_for_each_review_of_the_view_in_order(own, records):
    def convert(reviews, factor):
        return pa.table({"review_id": reviews["review_id"], "scaled": reviews["stars"].to_numpy() * factor})

    view = own.select(sample=0.02)
    with open_engine({"workers": 2}) as engine, deriving(view, "topics", "mine") as (draft, commit):
        runner, folder = engine.runner(*view.extent), draft.folder / "rows"
        n_rows = write_parts(runner, engine.progress("", 1), view, folder, ["review_id", "stars"], convert, 10)
        result = commit({})
    rows, expected = pd.read_parquet((result.folder / "rows").url), view.reviews().compute()
    assert (rows.review_id.tolist(), n_rows) == (expected.review_id.tolist(), len(expected))
    assert rows.scaled.tolist() == (expected.stars * 10).tolist()
    assert 1 < len(result.parts("rows")) < len(own.manifest.parts)
