"""Hashing is one-way, but the text is stored: hash it again to see which terms fall in a column."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.featurize import featurizer_for
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings

# Once a column has been met this often, any term with a real share in it has shown up.
ENOUGH_SIGHTINGS = 200
SIGHTINGS = pa.schema({"column": pa.uint32(), "term": pa.string(), "count": pa.int64()})


class ColumnNamer:
    """Collects the terms of some columns from one batch of texts after another."""

    def __init__(self, settings: TextSettings, columns: Array) -> None:
        self._settings = settings
        self._wanted = np.zeros(settings.n_columns, bool)
        self._wanted[columns] = True
        self._columns = columns
        self._sightings = np.zeros(len(columns), np.int64)
        self._found = [SIGHTINGS.empty_table()]

    @property
    def has_met_all(self) -> bool:
        return bool(self._sightings.all())

    def read(self, texts: pa.Array | pa.ChunkedArray) -> None:
        terms, columns = featurizer_for(self._settings).analyze(Strings.from_arrow(texts)).ngrams.spell(self._wanted)
        self._found.append(
            _summed([pa.table([columns, terms.to_arrow(), np.ones(len(columns), np.int64)], SIGHTINGS.names)])
        )
        if len(self._found) > 8:
            self._found = [_summed(self._found)]
        self._sightings += np.bincount(columns, minlength=len(self._wanted))[self._columns]
        self._wanted[self._columns] = self._sightings < ENOUGH_SIGHTINGS

    def terms(self) -> pa.Table:
        """`column`, `term` and `count`, with each column's commonest term first."""
        return _summed(self._found).sort_by([("column", "ascending"), ("count", "descending"), ("term", "ascending")])

    def names(self) -> Array:
        """The commonest term of each column; "" for one that was never met."""
        found = self.terms()
        met, first = np.unique(found["column"].to_numpy(), return_index=True)
        names = np.full(len(self._wanted), "", object)
        names[met] = found["term"].take(first).to_numpy()
        return names[self._columns]


def _summed(tables: Iterable[pa.Table]) -> pa.Table:
    grouped = pa.concat_tables(tables).group_by(["column", "term"], use_threads=False).aggregate([("count", "sum")])
    return grouped.select(["column", "term", "count_sum"]).rename_columns(SIGHTINGS.names)
