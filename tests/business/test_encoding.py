"""One-hot columns, against scikit-learn's encoders."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.preprocessing import MultiLabelBinarizer, OneHotEncoder

from yelpfe import UsageError
from yelpfe.business.attributes import attribute_features
from yelpfe.business.encoding import GROUPS, one_hot


@pytest.fixture(scope="module")
def businesses(store):
    return pq.read_table((store.location / "businesses.parquet").url)


def test_categories_equal_the_multi_label_binarizer(businesses):
    encoder = MultiLabelBinarizer()
    expected = encoder.fit_transform(businesses["categories"].to_pylist())
    matrix, names = one_hot(businesses, "categories")
    assert names == [f"categories={name}" for name in encoder.classes_]
    np.testing.assert_array_equal(matrix.toarray(), expected)


@pytest.mark.parametrize("group", ["city", "state", "attributes"])
def test_other_groups_equal_the_one_hot_encoder_without_its_columns_for_null(businesses, group):
    columns = {group: businesses[group]}
    if group == "attributes":
        columns = {f"attributes.{name}": column for name, column in attribute_features(businesses[group])[0].items()}
    frame = pd.DataFrame({name: list(map(str, column.to_pylist())) for name, column in columns.items()})
    encoder = OneHotEncoder(sparse_output=False, feature_name_combiner="{}={}".format).set_output(transform="pandas")
    expected = encoder.fit_transform(frame)
    matrix, names = one_hot(businesses, group)
    assert len(names) > 1
    assert names == sorted(name for name in expected if not name.endswith("=None"))
    np.testing.assert_array_equal(matrix.toarray(), expected[names])


@pytest.mark.parametrize("group", GROUPS)
def test_order_chunks_and_slices_change_nothing(businesses, group):
    matrix, names = one_hot(businesses, group)
    turned = one_hot(pa.concat_tables([businesses[5:], businesses[:5]]), group)
    assert turned.names == names
    np.testing.assert_array_equal(turned.matrix.toarray(), np.roll(matrix.toarray(), -5, axis=0))
    assert (one_hot(businesses[5:9], group, names).matrix != matrix[5:9]).nnz == 0
    assert one_hot(businesses[:0], group).matrix.shape == (0, 0)


def test_saved_names_fix_the_columns():
    table = pa.table({"categories": [["Pizza", "Thai", "Pizza"], None, ["Bars"]]})
    matrix, _ = one_hot(table, "categories", ["categories=Pizza", "categories=Gone", "categories=Bars"])
    assert matrix.toarray().tolist() == [[1, 0, 0], [0, 0, 0], [0, 0, 1]]


def test_an_unknown_group_is_refused(businesses):
    with pytest.raises(UsageError, match="Choose from: categories"):
        one_hot(businesses, "name")
