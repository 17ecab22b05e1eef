"""The producer of a stream's blocks."""

import gzip

import pytest

import yelpfe
from yelpfe import YelpfeError
from yelpfe.engine.runner import InlineRunner
from yelpfe.location import Location
from yelpfe.sources.discovery import discover
from yelpfe.sources.options import Reading
from yelpfe.sources.spool import Spool, spool_blocks


@pytest.fixture
def packed(tmp_path, write_reviews):
    file = write_reviews(tmp_path / "in.json.gz", [f"Review {n}" for n in range(40)])
    file.write_bytes(gzip.compress(file.read_bytes()))
    return file


def spool_of(file, is_finished=None):
    inputs = discover(file, Reading.of({}))
    folder = Location.of(file.parent / "spool")
    return Spool(folder, inputs.files[0], 0, inputs.reading, 500, ("review",), frozenset(), is_finished)


def test_a_producer_writes_only_what_is_wanted_and_gives_up_without_a_client(tmp_path, packed, monkeypatch):
    monkeypatch.setattr("yelpfe.sources.spool.PATIENCE_SECONDS", 0.05)
    spool = spool_of(packed)
    spool.folder.make_folder()
    spool.wanted.write_json(2)
    with pytest.raises(YelpfeError, match="nothing took its blocks"):
        spool_blocks(spool)
    assert len(list((tmp_path / "spool").glob("*.block"))) == 2


def test_finished_blocks_are_not_written_again(packed):
    blocks = list(spool_of(packed, lambda name: name.endswith("1")).blocks(InlineRunner(), lambda findings: None))
    assert [Location(block.extent.url).exists() for block in blocks[:3]] == [True, False, True]


def test_an_interrupted_stream_is_resumed(tmp_path, packed, assert_same_store, monkeypatch):
    def stop(intake, block, account):
        if block.name.endswith("4"):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("yelpfe.sources.intake.Intake.enter", stop)
        with pytest.raises(KeyboardInterrupt):
            yelpfe.extract(packed, tmp_path / "store", block_size=500)
    written = min((tmp_path / "store" / "_work").rglob("0*.parquet")).stat().st_mtime_ns
    resumed = yelpfe.extract(packed, tmp_path / "store", block_size=500)
    assert (tmp_path / "store" / "reviews" / "part-00000.parquet").stat().st_mtime_ns == written
    assert_same_store(resumed, yelpfe.extract(packed, tmp_path / "whole"))
