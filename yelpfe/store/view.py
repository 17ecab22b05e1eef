"""A store, and views of it: what everything downstream reads."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike

from yelpfe.business import encoding
from yelpfe.compiled import Array
from yelpfe.engine import Needs
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.location import Location, PathLike
from yelpfe.store.commit import read_manifest
from yelpfe.store.filters import BUSINESS_COLUMNS, MOST_REVIEWED, Filter, FilterOptions
from yelpfe.store.frequencies import doc_freq_of, smoothed_idf
from yelpfe.store.manifest import BUSINESSES, TERMS, WORDS, Manifest
from yelpfe.store.parquet import COUNT_COLUMNS, counts_from_arrow, open_reader, read_table
from yelpfe.store.scan import Piece, Scan, in_batches, pieces_of, rows_in
from yelpfe.store.split import Split
from yelpfe.store.targets import Names, Target
from yelpfe.store.vocabulary import with_vocabulary_in
from yelpfe.store.weighting import Scheme, Weighting, check_dtype, uses_idf
from yelpfe.text.settings import Tokenizer

if TYPE_CHECKING:
    import dask.dataframe as dd
    import pandas as pd
    from scipy.sparse import csr_matrix
    from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer

    from yelpfe.store.matrices import TrainTest

PIECES_SHUFFLED_TOGETHER = 16
ROWS_COUNTED_TOGETHER = 1_000_000


class View:
    """The reviews of a store that pass some filters. Nothing is read until it is asked for."""

    def __init__(
        self,
        location: Location,
        manifest: Manifest,
        filters: tuple[Filter, ...] = (),
        pieces: list[Piece] | None = None,
    ) -> None:
        self.location = location
        self.manifest = manifest
        self.settings = with_vocabulary_in(location / TERMS, manifest.settings)
        self.scan = Scan(location, manifest.fingerprint, filters)
        self.pieces = pieces_of(manifest) if pieces is None else pieces

    def __repr__(self) -> str:
        of = f"{self.manifest.reviews:,} reviews and {self.manifest.businesses:,} businesses in {self.location}"
        return f"<Store of {of}>" if self.is_whole else f"<View of {len(self):,} of the {of}>"

    def __len__(self) -> int:
        return self._n_reviews

    @cached_property
    def _n_reviews(self) -> int:
        return sum(map(len, self.tables(["stars"]))) if self.scan.filters else rows_in(self.pieces)

    @property
    def terms_per_review(self) -> float:
        return sum(part.n_terms for part in self.manifest.parts) / max(self.manifest.reviews, 1)

    @property
    def extent(self) -> tuple[int, int, Needs]:
        """What `Engine.runner` asks: the parts and bytes of a pass, and files that show a worker sees this store."""
        parts = self.manifest.parts
        telltales = {(self.location / part.path).url: part.size for part in parts[:1] + parts[-1:]}
        return len(parts), sum(part.size for part in parts), Needs(reads=telltales)

    @property
    def stamp(self) -> dict[str, Any]:
        """Tells these rows from any others, in JSON. What is derived from them carries it."""
        return {
            "store": {"fingerprint": self.manifest.fingerprint, "rows": self.manifest.rows_digest},
            "filters": [one.to_json() for one in self.scan.filters],
            "first_part": self.pieces[0].path if self.pieces else None,
        }

    @cached_property
    def schema(self) -> pa.Schema:
        """The columns of a review."""
        if not self.manifest.parts:
            raise YelpfeError(f"{self.location} holds no reviews. Give `yelpfe features` a review file too.")
        with open_reader(self.location / self.manifest.parts[0].path) as reader:
            return reader.schema_arrow

    def select(self, **filters: Unpack[FilterOptions]) -> "View":
        """The reviews that also pass these filters: city, state, category, business, since, until, sample."""
        added = Filter.of(**filters)
        if MOST_REVIEWED in added.business:
            top = self._narrowed(replace(added, business=())).most_reviewed()
            added = replace(added, business=tuple(top if one == MOST_REVIEWED else one for one in added.business))
        return self._narrowed(added)

    def training_rows(self, split: Split) -> "View":
        """For whatever a model learns without labels: it must not see the test rows either."""
        return self._narrowed(Filter(training_rows_of=split))

    def _narrowed(self, added: Filter) -> "View":
        if added == Filter():
            return self
        self.scan.check_names(added)  # a misspelled name fails here, not in the middle of a job
        return View(self.location, self.manifest, (*self.scan.filters, added), self.pieces)

    def most_reviewed(self) -> str:
        """The id of the business with the most reviews here; the lowest, if several tie."""
        counts = pa.schema({"business_id": pa.string(), "n": pa.int64()}).empty_table()
        for ids in in_batches(self.tables(["business_id"]), ROWS_COUNTED_TOGETHER):
            found = pa.table(pc.value_counts(ids["business_id"].drop_null()).flatten(), counts.column_names)
            summed = pa.concat_tables([counts, found]).group_by("business_id").aggregate([("n", "sum")])
            counts = summed.select(["business_id", "n_sum"]).rename_columns(counts.column_names)
        if not len(counts):
            raise YelpfeError(f"No review with a business passes the filters, so none is the {MOST_REVIEWED}.")
        return str(counts.sort_by([("n", "descending"), ("business_id", "ascending")])["business_id"][0])

    def last_append(self) -> "View":
        """The reviews that the latest append added."""
        if len(self.manifest.runs) == 1:
            raise YelpfeError(
                f"Nothing has been appended to {self.location}. Add reviews with: yelpfe features --append"
            )
        paths = {part.path for part in self.manifest.parts if part.run == len(self.manifest.runs) - 1}
        return View(self.location, self.manifest, self.scan.filters, [one for one in self.pieces if one.path in paths])

    @property
    def is_whole(self) -> bool:
        return not self.scan.filters and rows_in(self.pieces) == self.manifest.reviews

    def tables(self, columns: Iterable[str]) -> Iterator[pa.Table]:
        """These columns of the reviews, in order, a few thousand rows at a time."""
        columns = list(columns)
        return (self.scan.read(piece, columns) for piece in self.pieces)

    def reviews(self) -> "dd.DataFrame":
        """Every column of the reviews, in the row order of `matrix()`."""
        from yelpfe.store.frames import to_dask

        return to_dask(self.scan, self.pieces, self.schema)

    def businesses(self) -> "pd.DataFrame":
        """The businesses that pass the filters on city, state, category and business."""
        from yelpfe.store.frames import businesses_to_pandas

        return businesses_to_pandas(self.all_businesses().filter(self.keeps_businesses()))

    def all_businesses(self, columns: list[str] | None = None) -> pa.Table:
        """Of the whole store, whatever the filters."""
        return self._read(BUSINESSES, columns)

    def keeps_businesses(self) -> Array:
        """Which of `all_businesses()` pass the filters."""
        table = self.all_businesses(BUSINESS_COLUMNS)
        masks = [np.ones(len(table), bool), *(one.keeps_businesses(table) for one in self.scan.filters)]
        kept: Array = np.all(masks, axis=0)
        return kept

    def one_hot(self, group: str) -> encoding.OneHot:
        """Of "categories", "city", "state" or "attributes": the rows of `businesses()`, the whole store's columns."""
        encoding.check_group(group)
        matrix, names = encoding.one_hot(self.all_businesses([group]), group)
        return encoding.OneHot(matrix[self.keeps_businesses()], names)

    def codes(self, group: str) -> encoding.Codes:
        """For each of `businesses()`, the numbers of its columns in `one_hot(group)`."""
        encoding.check_group(group)
        values, names = encoding.codes(self.all_businesses([group]), group)
        return encoding.Codes(values.filter(self.keeps_businesses()), names)

    def aggregates(self, by: str) -> "dd.DataFrame":
        """A row for each "business" or "user": the number of its reviews in this view, their stars, votes and dates."""
        from yelpfe.store.aggregates import aggregate

        return aggregate(self.reviews(), by)

    def vectorizer(self) -> "HashingVectorizer | CountVectorizer":
        """The scikit-learn vectorizer that gives the very same counts."""
        return self.settings.vectorizer()

    def idf(self) -> Array:
        """Of every column, over the whole store: a review has the same weights in every view."""
        doc_freq = doc_freq_of(self._read(TERMS, ["term_id", "doc_freq"]), self.settings.n_columns)
        return smoothed_idf(doc_freq, self.manifest.reviews)

    def weighting(self, scheme: Scheme) -> Weighting:
        return Weighting.of_all(scheme, self.idf() if uses_idf(scheme) else np.ones(self.settings.n_columns))

    def matrix(self, weighting: Scheme = "tfidf", *, dtype: DTypeLike = np.float64) -> "csr_matrix":
        """A row for each review: "tfidf", "sublinear", "counts" or "binary". Refuses what would not fit in memory."""
        from yelpfe.store.matrices import check_fits, stack

        check_dtype(weighting, dtype)
        check_fits(self, dtype)
        return stack(self.tables(COUNT_COLUMNS), self.weighting(weighting), dtype)

    def batches(
        self,
        weighting: Scheme = "tfidf",
        *,
        batch_size: int = 10_000,
        shuffle: bool = False,
        seed: int = 0,
        dtype: DTypeLike = np.float64,
    ) -> Iterator[tuple["pd.DataFrame", "csr_matrix"]]:
        """The reviews and their matrix, in bounded memory. Shuffled batches mix rows from across the whole store."""
        from yelpfe.store.frames import to_pandas

        if batch_size < 1:
            raise UsageError(f"batch_size must be 1 or more, not {batch_size}.")
        check_dtype(weighting, dtype)
        weights = self.weighting(weighting)
        tables = self._shuffled(np.random.default_rng(seed)) if shuffle else self.tables(self.schema.names)

        def batch(table: pa.Table) -> tuple["pd.DataFrame", "csr_matrix"]:
            frame = to_pandas(table.drop_columns(list(COUNT_COLUMNS)))
            return frame, weights.apply(counts_from_arrow(table), dtype=dtype).to_scipy()

        return map(batch, in_batches(tables, batch_size))

    def train_test(
        self,
        target: str = "stars",
        *,
        group: Names = None,
        against: Names = None,
        split: str | None = None,
        test_size: float = 0.2,
        weighting: Scheme = "tfidf",
        max_terms: int | None = None,
        dtype: DTypeLike = np.float64,
    ) -> "TrainTest":
        """Matrices and labels for your own estimator. The IDF and the `max_terms` commonest are the training rows'."""
        from yelpfe.store.matrices import train_test

        check_dtype(weighting, dtype)
        predicted = Target.of(target, group, against)
        return train_test(self, predicted, predicted.split(split, test_size), weighting, max_terms, dtype)

    def _shuffled(self, random: np.random.Generator) -> Iterator[pa.Table]:
        n_pools = -(-len(self.pieces) // PIECES_SHUFFLED_TOGETHER)
        for first in random.permutation(n_pools):
            spread: list[Piece] = self.pieces[first::n_pools]
            pool = pa.concat_tables(self.scan.read(piece, self.schema.names) for piece in spread)
            yield pool.take(random.permutation(len(pool)))

    def _read(self, path: str, columns: list[str] | None = None) -> pa.Table:
        return read_table(self.location / path, columns, self.manifest.files[path])


class Store(View):
    """A whole feature store."""

    def __init__(self, location: Location, tokenizer: Tokenizer | None = None) -> None:
        manifest = read_manifest(location)
        super().__init__(location, replace(manifest, settings=manifest.settings.with_tokenizer(tokenizer)))

    def terms(self) -> "pd.DataFrame":
        """`term_id`, `doc_freq` and `idf` of every column that occurs, and its `term` unless it is hashed."""
        return self._read(TERMS).to_pandas()

    def words(self) -> "pd.DataFrame":
        """`word`, `count` and `doc_freq`: exact, before hashing, commonest first."""
        return self._read(WORDS).to_pandas()


def open_store(store: PathLike, *, tokenizer: Tokenizer | None = None) -> Store:
    """Open the store that `extract` made. If that was given a `tokenizer`, work on new text needs it again."""
    return Store(Location.of(store), tokenizer)


def as_view(store: PathLike | View) -> View:
    return store if isinstance(store, View) else open_store(store)
