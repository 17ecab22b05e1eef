"""Pairwise sums, and the ranking and pruning that follow from them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from yelpfe.studies.moments import Moments
from yelpfe.studies.ranking import rank

CELLS = st.sampled_from([np.nan, 0, 1, -3.5, 10.25, 27])


@given(arrays(float, (12, 3), elements=CELLS), st.integers(0, 12))
def test_sums_of_two_parts_give_the_correlations_of_pandas(values, cut):
    moments = Moments.of(values[:cut]) + Moments.of(values[cut:])
    np.testing.assert_allclose(moments.correlations(), pd.DataFrame(values).corr(), atol=1e-9)


def test_rounding_gives_a_constant_column_no_correlation():
    values = np.column_stack([np.full(9999, 11 + 1 / 3), np.arange(9999)])
    assert np.isnan(Moments.of(values).correlations()[0, 1])


def test_a_column_goes_only_for_one_that_stays():
    # The correlation of two of these waves is the cosine of the angle between them.
    angles = {"far": 65, "flat": np.nan, "opposite": 45 + 180, "near": 25, "target": 0}
    waves = np.cos(np.radians(np.arange(360)[:, None] + list(angles.values())))
    ranking = rank(list(angles)[:-1], Moments.of(np.nan_to_num(waves)), 0.9)
    assert list(ranking.correlations) == ["near", "opposite", "far", "flat"]
    assert ranking.correlations["flat"] is None
    assert [(pair.stronger, pair.weaker) for pair in ranking.redundant] == [("near", "opposite"), ("opposite", "far")]
    assert ranking.redundant[0].r == pytest.approx(-np.cos(np.radians(20)))
    assert ranking.kept == ["near", "far"]
