import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from yelpfe.extraction.repeats import count_repeats, hash_ids, is_among, save_hashes, stored_hashes
from yelpfe.location import Location


@given(st.lists(st.lists(st.integers(0, 300).map(str), max_size=200), max_size=4))
def test_repeats_are_counted_exactly_over_several_ranges(tmp_path, monkeypatch, blocks):
    monkeypatch.setattr("yelpfe.extraction.repeats.HASHES_AT_ONCE", 7)
    files = [Location.of(tmp_path / str(number)) for number in range(len(blocks))]
    for ids, file in zip(blocks, files, strict=True):
        save_hashes([hash_ids(pa.array(ids, pa.string()))], file)
    every = [one for ids in blocks for one in ids]
    assert count_repeats(files, len(every)) == len(every) - len(set(every))


def test_stored_ids_are_recognised(store):
    stored = next(store.tables(["review_id"]))["review_id"][5].as_py()
    hashes = stored_hashes(store.location, store.manifest.parts)
    assert is_among(pa.table({"review_id": ["new", stored, stored]}), hashes).tolist() == [False, True, True]
