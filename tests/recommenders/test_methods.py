"""Each method's arithmetic, against the library or the formula that it follows."""

import numpy as np
import pytest
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_array, csr_matrix
from threadpoolctl import threadpool_limits

from yelpfe.recommenders import als, neighbours


@pytest.fixture(scope="module")
def likes():
    return csr_array(np.random.default_rng(0).choice(np.float32([0, 0.75, 1]), (300, 40), p=[0.7, 0.1, 0.2]))


def test_als_scores_a_user_as_implicit_does(likes):
    ours, users = als.Als.fit(likes, seed=0, n_threads=1), np.arange(20)
    with threadpool_limits(1):
        theirs = AlternatingLeastSquares(als.FACTORS, als.REGULARIZATION)
    theirs.item_factors = ours.factors
    expected = theirs.recalculate_user(users, csr_matrix(likes[users] * ours.confidence)) @ ours.factors.T
    assert expected.max() > 0.5
    np.testing.assert_allclose(ours.scores(likes[users]), expected.clip(0), atol=1e-3)


def test_als_learns_from_a_handful_of_users():
    two_circles = csr_array(np.kron(np.eye(2), 1 - np.eye(3)).astype(np.float32))
    scores = als.Als.fit(two_circles, seed=0, n_threads=1).scores(two_circles[[0]])[0]
    assert scores[0] > 0.1 > scores[3:].max()


def test_neighbours_equal_the_item_by_item_matrix(likes):
    dense, places = likes.toarray(), np.arange(likes.shape[1])
    by_user, by_place = (np.count_nonzero(dense, axis) ** -neighbours.DAMPING for axis in (1, 0))
    overlaps = (dense.T * by_user) @ dense
    lengths = np.sqrt(overlaps.diagonal())
    fitted = neighbours.Neighbours.fit(likes)
    np.testing.assert_allclose(fitted.scores(likes), (dense * by_place) @ overlaps, rtol=1e-5)
    cosines = overlaps / (np.outer(lengths, lengths) + neighbours.SHRINKAGE)
    np.testing.assert_allclose(fitted.likeness(places, places), cosines, rtol=1e-5)
