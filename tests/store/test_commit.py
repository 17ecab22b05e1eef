"""A store is the old one or the new one, and nothing else is ever written over."""

import json
import shutil

import pytest

import yelpfe
from yelpfe import YelpfeError
from yelpfe.location import Location
from yelpfe.store.lock import locked


class PowerCut(BaseException):
    pass


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def texts_in(folder):
    return [text for table in yelpfe.open(folder).tables(["text"]) for text in table["text"].to_pylist()]


def extract_until(method, is_fatal, *arguments, **options):
    """Extract, and stop dead before the first call of this method of `Location` that `is_fatal`."""
    original = getattr(Location, method)

    def failing(location, *values):
        if is_fatal(location, *values):
            raise PowerCut
        return original(location, *values)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Location, method, failing)
        with pytest.raises(PowerCut):
            yelpfe.extract(*arguments, **options)


def is_manifest(location, document):
    return location.name == "manifest.json"


@pytest.fixture
def old(tmp_path, write_reviews):
    """Two parts and a reject, so that its successor leaves files to remove."""
    files = [write_reviews(tmp_path / f"old{n}.json", [f"old {n}", {"text": None}]) for n in range(2)]
    yelpfe.extract(files, tmp_path / "store")
    return tmp_path / "store"


@pytest.fixture
def new(tmp_path, write_reviews):
    return write_reviews(tmp_path / "new.json", ["new"])


@pytest.mark.parametrize("name", ["notes.txt", ".hidden", "reviews/mine.parquet", "_work/draft.txt", "manifest.json"])
def test_a_folder_of_other_things_is_left_alone(tmp_path, new, name):
    folder = tmp_path / "mine"
    (folder / name).parent.mkdir(parents=True)
    (folder / name).write_bytes(b"{}")
    with pytest.raises(YelpfeError, match=r"holds other things|another program's"):
        yelpfe.extract(new, folder, overwrite=True)
    assert files_in(folder) == {name: b"{}"}


def test_a_file_is_not_written_over(new):
    before = new.read_bytes()
    with pytest.raises(YelpfeError, match="is a file"):
        yelpfe.extract(new, new, overwrite=True)
    assert new.read_bytes() == before


def test_another_store_is_replaced_only_on_request(old, new):
    (old / "notes.txt").write_text("mine")
    with pytest.raises(YelpfeError, match=r"other input.*--overwrite"):
        yelpfe.extract(new, old)
    assert texts_in(old) == ["old 0", "old 1"]

    yelpfe.extract(new, old, overwrite=True)
    parquet = {"reviews/part-00000.parquet", "businesses.parquet", "terms.parquet", "words.parquet"}
    assert files_in(old).keys() - {".lock"} == {"manifest.json", "notes.txt", *parquet}
    assert texts_in(old) == ["new"]
    with pytest.raises(YelpfeError, match="other settings"):
        yelpfe.extract(new, old, hash_bits=10)


def test_an_unfinished_store_never_opens_and_is_resumed(tmp_path, new, cli):
    folder = tmp_path / "store"
    extract_until("write_json", is_manifest, new, folder)
    with pytest.raises(YelpfeError, match="unfinished"):
        yelpfe.open(folder)
    assert cli("info", folder).status == 1

    (draft,) = (path for path in (folder / "_work").rglob("0*.parquet"))
    written = draft.stat().st_mtime_ns
    store = yelpfe.extract(new, folder)
    assert (folder / "reviews" / "part-00000.parquet").stat().st_mtime_ns == written
    assert store.words().to_dict("records") == [{"word": "new", "count": 1, "doc_freq": 1}]


def test_the_old_store_is_readable_until_the_commit_starts(old, new):
    extract_until("write_json", is_manifest, new, old, overwrite=True)
    assert texts_in(old) == ["old 0", "old 1"]


@pytest.mark.parametrize(
    ("method", "is_fatal"),
    [
        ("move_to", lambda draft, target: True),
        ("move_to", lambda draft, target: target.name == "terms.parquet"),
        ("remove", lambda stale: stale.name.startswith("part-")),
        ("write_json", lambda file, document: is_manifest(file, document) and "committing" not in document),
    ],
    ids=["no move", "some moves", "all moves", "all but the manifest"],
)
def test_the_next_reader_completes_an_interrupted_commit(tmp_path, old, new, method, is_fatal):
    extract_until(method, is_fatal, new, old, overwrite=True)
    assert texts_in(old) == ["new"]
    yelpfe.extract(new, tmp_path / "uninterrupted")
    assert files_in(old) == files_in(tmp_path / "uninterrupted")


def test_a_commit_moves_nothing_out_of_the_store(tmp_path, old):
    manifest = json.loads((old / "manifest.json").read_bytes())
    (old / "manifest.json").write_text(json.dumps(manifest | {"committing": {"move": {}, "remove": ["../old0.json"]}}))
    with pytest.raises(YelpfeError, match="outside the store"):
        yelpfe.open(old)
    assert (tmp_path / "old0.json").exists()


def test_a_second_writer_is_refused(old, new):
    with locked(Location.of(old)), pytest.raises(YelpfeError, match="Another job"):
        yelpfe.extract(new, old, overwrite=True)


def test_a_store_can_be_moved(tmp_path, old):
    assert texts_in(shutil.move(old, tmp_path / "a [new] plaçe #1")) == ["old 0", "old 1"]


@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"PAR1")], ids=["lost", "cut"]
)
def test_a_damaged_part_is_reported_and_rebuilt(tmp_path, new, damage):
    yelpfe.extract(new, tmp_path / "store")
    damage(tmp_path / "store" / "reviews" / "part-00000.parquet")
    with pytest.raises(YelpfeError, match=r"part-00000\.parquet is (missing|damaged)"):
        texts_in(tmp_path / "store")
    yelpfe.extract(new, tmp_path / "store")
    assert texts_in(tmp_path / "store") == ["new"]


def test_what_is_no_store_does_not_open(tmp_path, old):
    manifest = json.loads((old / "manifest.json").read_bytes())
    (old / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    for path, reason in [(tmp_path / "nowhere", "does not exist"), (tmp_path, "not a yelpfe store"), (old, "Upgrade")]:
        with pytest.raises(YelpfeError, match=reason):
            yelpfe.open(path)
