"""Categories, cities, states and attributes as integer codes and as sparse one-hot columns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from yelpfe.business.attributes import attribute_features
from yelpfe.errors import UsageError

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# Each is also the one column of the businesses that its encoding reads.
GROUPS = ("categories", "city", "state", "attributes")
_SINGLE_VALUED = ("city", "state")


class OneHot(NamedTuple):
    matrix: "csr_matrix"  # a row for each business, of float64 ones and zeros
    names: list[str]  # of its columns: `categories=Pizza`, `city=Tampa`, `attributes.WiFi=free`

    def __repr__(self) -> str:
        return (
            f"<OneHot: a matrix of {self.matrix.shape[0]:,} businesses, and the names of {len(self.names):,} columns>"
        )


class Codes(NamedTuple):
    values: pa.Array  # for each business: an int32 or null for a city or state, and otherwise a list of them
    names: list[str]  # what each code stands for

    def __repr__(self) -> str:
        return f"<Codes: the values of {len(self.values):,} businesses, and {len(self.names):,} names>"


class _Labels(NamedTuple):
    """Business `rows[i]` has `names[codes[i]]`."""

    rows: NDArray[np.int64]
    codes: NDArray[np.int32]
    names: list[str]


def one_hot(businesses: pa.Table, group: str, names: Sequence[str] | None = None) -> OneHot:
    """A column for each value that occurs, sorted by name. A null sets no column.

    With `names`, the columns are exactly those, in that order, and any other value sets none.
    """
    from scipy.sparse import csr_matrix

    check_group(group)
    fields = [_labels(field, column) for field, column in _fields(businesses, group).items()]
    names = sorted(name for labels in fields for name in labels.names) if names is None else list(names)
    positions = {name: position for position, name in enumerate(names)}
    rows = np.concatenate([labels.rows for labels in fields])
    columns = np.concatenate(
        [np.array([positions.get(name, -1) for name in labels.names], np.int32)[labels.codes] for labels in fields]
    )
    is_named = columns >= 0
    # As booleans, a category that a business lists twice adds up to one.
    flags = csr_matrix((is_named[is_named], (rows[is_named], columns[is_named])), (len(businesses), len(names)))
    return OneHot(flags.astype(np.float64), names)


def codes(businesses: pa.Table, group: str, names: Sequence[str] | None = None) -> Codes:
    """A value's code is the number of its column in `one_hot`."""
    matrix, names = one_hot(businesses, group, names)
    if group in _SINGLE_VALUED:
        positions = pa.array(matrix.indptr[:-1], mask=np.diff(matrix.indptr) == 0)
        return Codes(pa.array(matrix.indices, pa.int32()).take(positions), names)
    return Codes(pa.ListArray.from_arrays(matrix.indptr, pa.array(matrix.indices, pa.int32())), names)


def check_group(group: str) -> None:
    if group not in GROUPS:
        raise UsageError(f"There is no group of business columns named {group!r}. Choose from: {', '.join(GROUPS)}.")


def _fields(businesses: pa.Table, group: str) -> dict[str, pa.Array]:
    if group != "attributes":
        return {group: businesses[group].combine_chunks()}
    return {f"attributes.{name}": column for name, column in attribute_features(businesses[group])[0].items()}


def _labels(field: str, column: pa.Array) -> _Labels:
    is_list = pa.types.is_list(column.type)
    values = column.flatten() if is_list else column
    rows = pc.list_parent_indices(column) if is_list else pa.array(np.arange(len(column)))
    distinct = values.drop_null().dictionary_encode()
    names = [f"{field}={value}" for value in distinct.dictionary.to_pylist()]
    return _Labels(rows.filter(values.is_valid()).to_numpy(), distinct.indices.to_numpy(), names)
