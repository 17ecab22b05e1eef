import errno
import os

import pytest

from yelpfe import UsageError, YelpfeError
from yelpfe.location import Location
from yelpfe.units import format_duration, format_size, parse_size


@pytest.fixture(params=["local", "memory"])
def folder(request, tmp_path):
    location = Location.of(tmp_path if request.param == "local" else f"memory://{tmp_path.name}")
    yield location
    location.remove_folder()


def write_and_fail(file, error):
    with file.create() as stream:
        stream.write(b"half")
        raise error


@pytest.mark.parametrize("hints", ["taken", "unknown"])
def test_hints_to_the_disk_change_nothing(folder, monkeypatch, hints):
    if hints == "unknown":
        monkeypatch.delattr(os, "posix_fadvise", raising=False)
    file, data = folder / "file", bytes(range(256)) * 2000
    file.write_bytes(data)
    file.start_writeback()
    with file.open(ahead=range(10, 2 * len(data))) as stream:
        assert stream.read() == data


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    folder = Location.of(tmp_path)
    (folder / "file").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        write_and_fail(folder / "file", KeyboardInterrupt())
    assert folder.children() == [folder / "file"]
    assert (folder / "file").read_bytes() == b"old"


def test_a_full_disk_gets_a_sentence(folder):
    with pytest.raises(YelpfeError, match="disk is full"):
        write_and_fail(folder / "file", OSError(errno.ENOSPC, "No space left on device"))


def test_a_move_replaces_its_target(folder):
    (folder / "draft").write_json({"new": True})
    (folder / "file").write_json({})
    (folder / "draft").move_to(folder / "file")
    assert [child.read_json() for child in folder.children()] == [{"new": True}]


def test_the_spellings_of_a_local_path_agree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "my store"
    assert {Location.of(spelling) for spelling in ("my store/", "./my store", path.as_uri())} == {Location.of(path)}


@pytest.mark.parametrize(
    ("size", "n_bytes"),
    [(512, 512), ("32MB", 32_000_000), ("32 mib", 32 << 20), (".5G", 5 * 10**8), ("4.1MB", 4_100_000)],
)
def test_sizes_are_read_as_dask_reads_them(size, n_bytes):
    assert parse_size(size, "--block-size") == n_bytes


@pytest.mark.parametrize("size", ["", "MB", "0", -1, "3 apples"])
def test_what_is_no_size_is_refused(size):
    with pytest.raises(UsageError, match="--block-size"):
        parse_size(size, "--block-size")


def test_sizes_and_durations_round_into_the_next_unit():
    assert list(map(format_size, (0, 999, 999_600, 5.3e9))) == ["0 bytes", "999 bytes", "1 MB", "5.3 GB"]
    assert list(map(format_duration, (1.23, 59.99, 119.7))) == ["1.2 s", "1 min 0 s", "2 min 0 s"]
