import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils import murmurhash3_32

from yelpfe.text.murmur import hash_strings
from yelpfe.text.strings import Strings


def assert_hashes_equal(texts, seed):
    expected = [murmurhash3_32(text.encode(), seed, positive=True) for text in texts]
    assert hash_strings(Strings.from_python(texts), seed).tolist() == expected


@given(st.lists(st.text()), st.integers(0, 2**32 - 1))
def test_hashes_equal_scikit_learns(texts, seed):
    assert_hashes_equal(texts, seed)


@pytest.mark.parametrize("seed", [0, 1, 2**31, 2**32 - 1])
def test_every_length_of_tail_in_every_place_of_a_long_column(seed):
    assert_hashes_equal([f"{n}é-abcdefghijklmnopqrstuvwxyz" * 3 for n in range(3)], seed)
    assert_hashes_equal([(f"{n}ÿabcdefg" * 9)[: n % 71] for n in range(1500)], seed)
