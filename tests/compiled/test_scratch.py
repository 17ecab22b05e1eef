import numpy as np

from yelpfe.compiled import Scratch, grown


def test_a_buffer_is_reused_under_its_own_name_only():
    scratch = Scratch()
    first = scratch.take("ids", 100, np.uint32)
    assert np.shares_memory(first, scratch.take("ids", 50, np.uint32))
    assert not np.shares_memory(first, scratch.take("keys", 50, np.uint32))
    assert len(scratch.take("ids", 10_000, np.uint32)) == 10_000


def test_fill_writes_again_after_too_low_a_guess():
    def write(buffer):
        buffer[:10] = np.arange(10)[: len(buffer)]
        return 10

    assert Scratch().fill("out", 3, np.int32, write).tolist() == list(range(10))


def test_grown_keeps_the_rows_and_adds_zeros():
    array = np.ones((3, 2), np.int32)
    assert grown(array, 3) is array
    longer = grown(array, 4)
    assert len(longer) >= 4
    assert longer.dtype == array.dtype
    assert longer[:3].all()
    assert not longer[3:].any()
