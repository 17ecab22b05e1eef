"""Resuming and repairing."""

import errno
import gzip
from pathlib import Path

import pytest

import yelpfe
from yelpfe import YelpfeError
from yelpfe.engine import session
from yelpfe.extraction import tasks

BLOCKS = {"block_size": "400KB"}


@pytest.fixture(autouse=True)
def parts_written(monkeypatch):
    """Jobs run in this process. Lists the blocks written; with `limit` set, the disk fills up after that many."""
    monkeypatch.setattr(session, "SMALL_JOB_TASKS", 1000)

    class Written(list):
        limit = None

    written, write = Written(), tasks._write

    def counted(tables, part, receipt):
        if len(written) == written.limit:
            with part.create():
                raise OSError(errno.ENOSPC, "No space left on device")
        write(tables, part, receipt)
        written.append(part.name)

    monkeypatch.setattr(tasks, "_write", counted)
    return written


@pytest.fixture
def interrupted(dataset, tmp_path, parts_written):
    parts_written.limit = 4
    with pytest.raises(YelpfeError, match="disk is full"):
        yelpfe.extract(dataset, tmp_path / "store", **BLOCKS)
    parts_written.limit = None
    return tmp_path / "store"


def contents(root):
    return {file.relative_to(root): file.read_bytes() for file in root.rglob("*") if file.is_file()}


def test_a_rerun_repeats_no_finished_block(interrupted, dataset, store, parts_written, assert_same_store):
    assert_same_store(yelpfe.extract(dataset, interrupted, **BLOCKS), store)
    assert len(parts_written) == len(set(parts_written)) > 4


@pytest.mark.parametrize("pattern", ["*.parquet", "*.businesses"])
def test_a_draft_that_was_cut_short_is_made_again(interrupted, dataset, store, assert_same_store, pattern):
    draft = max(interrupted.rglob(pattern))
    draft.write_bytes(draft.read_bytes()[:1000])
    assert_same_store(yelpfe.extract(dataset, interrupted, **BLOCKS), store)


def test_other_settings_do_not_replace_an_unfinished_job_unasked(interrupted, dataset):
    with pytest.raises(YelpfeError, match=r"unfinished job.*--overwrite"):
        yelpfe.extract(dataset, interrupted, hash_bits=10, **BLOCKS)
    assert yelpfe.extract(dataset, interrupted, hash_bits=10, overwrite=True).matrix().shape == (3000, 1024)


def test_input_that_was_refused_can_be_mended_without_overwrite(write_reviews, tmp_path):
    file = write_reviews(tmp_path / "reviews.json", ["Fine soup."] * 20)
    sound = file.read_text()
    file.write_text(sound + "junk\n" * 50)
    with pytest.raises(YelpfeError, match="Too many"):
        yelpfe.extract(file, tmp_path / "store")
    file.write_text(sound)
    assert len(yelpfe.extract(file, tmp_path / "store")) == 20


def flip_a_byte(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)


@pytest.mark.parametrize("damage", [Path.unlink, flip_a_byte, lambda file: file.write_bytes(b"PAR1")])
@pytest.mark.parametrize("packed", [False, True])
def test_a_rerun_rebuilds_just_the_damaged_part(dataset, tmp_path, parts_written, damage, packed):
    reviews, root = dataset / "yelp_academic_dataset_review.json", tmp_path / "store"
    if packed:
        reviews, plain = tmp_path / "reviews.json.gz", reviews
        reviews.write_bytes(gzip.compress(plain.read_bytes(), 1))
    store = yelpfe.extract(reviews, root, **BLOCKS)
    sound = contents(root)
    damage(root / "reviews" / "part-00002.parquet")
    with pytest.raises(YelpfeError, match=r"part-00002.parquet is (missing|damaged)"):
        store.reviews().compute()
    parts_written.clear()
    yelpfe.extract(reviews, root, **BLOCKS)
    assert (len(parts_written), contents(root)) == (1, sound)


def test_lost_sums_are_rebuilt(dataset, tmp_path):
    yelpfe.extract(dataset, tmp_path / "store")
    sound = contents(tmp_path / "store")
    (tmp_path / "store" / "terms.parquet").unlink()
    yelpfe.extract(dataset, tmp_path / "store")
    assert contents(tmp_path / "store") == sound


def test_an_appended_part_is_repaired_by_its_own_command(halves, tmp_path):
    root = tmp_path / "store"
    yelpfe.extract(halves[0], root)
    yelpfe.extract(halves[1], root, append=True)
    sound = contents(root)
    for part in (root / "reviews").iterdir():
        part.unlink()
    with pytest.raises(YelpfeError, match=r"repeat the command that read .*second"):
        yelpfe.extract(halves[0], root, append=True)
    yelpfe.extract(halves[1], root, append=True)
    assert contents(root) == sound


def test_doctor_checks_and_leaves_nothing(dataset, tmp_path, cli, fill_disk):
    finished = cli("doctor", dataset, "-o", tmp_path / "deep" / "store")
    assert (finished.status, "No problem found" in finished.stdout, list(tmp_path.iterdir())) == (0, True, [])
    fill_disk()
    for command in ("doctor", "features"):
        finished = cli(command, dataset, "-o", tmp_path / "store")
        assert (finished.status, "disk is too small" in finished.stderr) == (1, True)
