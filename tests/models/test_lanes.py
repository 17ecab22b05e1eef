import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from yelpfe.models.lanes import RUNS_PER_SAMPLE, deal, mix, spread
from yelpfe.store.scan import Piece


def batches_of_row_numbers(sizes, n_shards, batch_rows):
    """For each shard, its batches."""
    pieces = [Piece("part", 0, number, size) for number, size in enumerate(sizes)]

    def load(stretch):
        return sum(sizes[: stretch.piece.row_group]) + np.arange(stretch.start, stretch.end)

    return [
        [np.concatenate(batch).tolist() for batch in mix(lanes, load, batch_rows)] for lanes in deal(pieces, n_shards)
    ]


@given(st.lists(st.integers(1, 200), min_size=1, max_size=12), st.integers(1, 4), st.integers(1, 300))
def test_each_row_is_dealt_once_however_the_pieces_are_cut(sizes, n_shards, batch_rows):
    shards = batches_of_row_numbers(sizes, n_shards, batch_rows)
    assert sorted(row for shard in shards for batch in shard for row in batch) == list(range(sum(sizes)))
    assert shards == batches_of_row_numbers([sum(sizes)], n_shards, batch_rows)


def test_each_batch_has_rows_from_every_fifth_of_the_store():
    for shard in batches_of_row_numbers([640] * 10, n_shards=2, batch_rows=320):
        assert all({row // 1280 for row in batch} == {0, 1, 2, 3, 4} for batch in shard)


def sampled_row_numbers(sizes, n_wanted):
    pieces = [Piece("part", 0, number, size) for number, size in enumerate(sizes)]
    stretches = spread(pieces, n_wanted)
    return [sum(sizes[: piece.row_group]) + row for piece, start, end in stretches for row in range(start, end)]


@given(st.lists(st.integers(1, 200), min_size=1, max_size=12), st.integers(1, 20))
def test_a_sample_reaches_both_ends_and_repeats_no_row_however_the_pieces_are_cut(sizes, run_length):
    n_rows, n_wanted = sum(sizes), run_length * RUNS_PER_SAMPLE
    rows = sampled_row_numbers(sizes, n_wanted)
    assert len(rows) == len(set(rows)) == min(n_rows, n_wanted)
    assert (rows[0], rows[-1]) == (0, n_rows - 1)
    assert rows == sampled_row_numbers([n_rows], n_wanted)
