"""A view's rows as one matrix in memory."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike
from scipy.sparse import csr_matrix

from yelpfe.compiled import Array
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.memory import free_memory
from yelpfe.store.frequencies import smoothed_idf
from yelpfe.store.join import Businesses
from yelpfe.store.naming import ColumnNamer
from yelpfe.store.parquet import COUNT_COLUMNS, counts_from_arrow
from yelpfe.store.split import Split
from yelpfe.store.targets import Target
from yelpfe.store.weighting import Scheme, Weighting
from yelpfe.text.strings import offsets_of
from yelpfe.units import format_size

if TYPE_CHECKING:
    from yelpfe.store.view import View

SHARE_OF_FREE_MEMORY = 0.8


class TrainTest(NamedTuple):
    X_train: csr_matrix
    X_test: csr_matrix
    y_train: Array
    y_test: Array
    names: Array  # each column's commonest term in the training rows

    def __repr__(self) -> str:
        return f"TrainTest({', '.join(f'{name}: {part.shape}' for name, part in self._asdict().items())})"


def check_fits(view: "View", dtype: DTypeLike) -> None:
    needed = len(view) * view.terms_per_review * (np.dtype(dtype).itemsize + 4)
    free = free_memory()
    if needed > SHARE_OF_FREE_MEMORY * free:
        raise YelpfeError(
            f"The matrix needs about {format_size(needed)} and {format_size(free)} is free. "
            "Stream it with batches(), or select() fewer reviews."
        )


def stack(tables: Iterable[pa.Table], weighting: Weighting, dtype: DTypeLike) -> csr_matrix:
    """The arrays grow in place, where `scipy.sparse.vstack` would hold the matrix twice."""
    positions, values, lengths = np.empty(0, np.int32), np.empty(0, dtype), [np.empty(0, np.int32)]
    for table in tables:
        rows = weighting.apply(counts_from_arrow(table), dtype=dtype)
        lengths.append(np.diff(rows.offsets))
        for whole, more in ((positions, rows.positions), (values, rows.values)):
            whole.resize(len(whole) + len(more), refcheck=False)
            whole[len(whole) - len(more) :] = more
    offsets = offsets_of(np.concatenate(lengths))
    return csr_matrix((values, positions, offsets), shape=(len(offsets) - 1, len(weighting.scale)))


def train_test(
    view: "View", target: Target, split: Split, scheme: Scheme, max_terms: int | None, dtype: DTypeLike
) -> TrainTest:
    """The columns, their IDF and their names all come from the training rows."""
    if max_terms is not None and max_terms < 1:
        raise UsageError(f"max_terms must be 1 or more, not {max_terms}.")
    businesses = Businesses.of(view.scan)
    target.check(view.schema, businesses)
    check_fits(view, dtype)

    def side(is_test: bool, columns: Iterable[str]) -> Iterator[pa.Table]:
        for table in view.tables([target.column, split.column, *columns]):
            is_labelled = target.labels(table, businesses).is_valid().to_numpy(zero_copy_only=False)
            yield table.filter(is_labelled & (split.is_test(table) == is_test))

    def labels(is_test: bool) -> Array:
        chunks = [target.labels(table, businesses) for table in (view.schema.empty_table(), *side(is_test, []))]
        values: Array = pa.chunked_array(chunks).to_numpy()
        return values

    n_columns, y_train = view.settings.n_columns, labels(False)
    doc_freq, totals = _column_sums(side(False, COUNT_COLUMNS), n_columns)
    columns = np.arange(n_columns) if max_terms is None else _commonest(totals, max_terms)
    weighting = Weighting.of_some(scheme, columns, smoothed_idf(doc_freq[columns], len(y_train)), n_columns)
    namer = ColumnNamer(view.settings, columns)
    for table in side(False, ["text"]):
        namer.read(table["text"])
    X_train, X_test = (stack(side(is_test, COUNT_COLUMNS), weighting, dtype) for is_test in (False, True))
    return TrainTest(X_train, X_test, y_train, labels(True), namer.names())


def _column_sums(tables: Iterable[pa.Table], n_columns: int) -> tuple[Array, Array]:
    doc_freq, totals = np.zeros(n_columns, np.int64), np.zeros(n_columns)
    for counts in map(counts_from_arrow, tables):
        doc_freq += np.bincount(counts.term_ids, minlength=n_columns)
        totals += np.bincount(counts.term_ids, counts.term_counts, n_columns)
    return doc_freq, totals


def _commonest(totals: Array, limit: int) -> Array:
    """In column order. Of two columns that tie, the lower is kept."""
    return np.sort(np.argsort(-totals, kind="stable")[: min(limit, np.count_nonzero(totals))])
