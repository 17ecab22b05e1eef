import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils import murmurhash3_32

from yelpfe.text.interner import Interner
from yelpfe.text.murmur import TILE, hash_ngrams, hash_strings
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


@pytest.mark.parametrize(("shortest", "longest"), [(1, 1), (1, 3), (2, 2), (3, 5)])
def test_ngrams_of_tokens_of_every_length_hash_as_their_text_across_tiles(shortest, longest):
    sizes = np.random.default_rng(0).integers(0, 27, 2 * TILE + 3)
    tokens = [(f"{number}é-abcdefghijklmnopqrstuvwxyz")[:size] for number, size in enumerate(sizes)]
    spelling = Interner()
    ids = spelling.intern(*Strings.from_python(tokens).padded())
    hashes = np.zeros((longest - shortest + 1, len(tokens)), np.uint32)

    hash_ngrams(ids, spelling, shortest, hashes)

    for n, of_length in enumerate(hashes.tolist(), shortest):
        ngrams = [" ".join(tokens[first : first + n]) for first in range(len(tokens) - n + 1)]
        assert of_length[: len(ngrams)] == [murmurhash3_32(ngram.encode(), positive=True) for ngram in ngrams]
