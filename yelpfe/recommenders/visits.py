"""Who reviewed what, when and with how many stars: a few numbers for each review of the store."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from yelpfe.compiled import Array
from yelpfe.engine import Engine, Runner
from yelpfe.errors import YelpfeError
from yelpfe.store.scan import Piece, Scan, in_groups, pieces_of, rows_in
from yelpfe.store.view import View

ROWS_PER_TASK = 250_000
NOBODY = -1  # in place of a missing id
UNRATED = 0
LIKING = np.array([0, 0, 0, 0, 0.75, 1], np.float32)  # by stars


@dataclass(frozen=True)
class Visits:
    """The arrays have an entry for every review, in the store's order."""

    user_ids: pa.Array  # sorted
    business_ids: pa.Array  # those with a record, and then those that only reviews name
    users: Array
    businesses: Array
    stars: Array
    by_time: Array  # the reviews from earliest to latest
    is_known: Array  # False once held out
    is_learnt: Array  # known, in the view, and of some business

    @classmethod
    def gather(cls, engine: Engine, runner: Runner, view: View) -> Self:
        """Reviews outside the view are gathered too: they still tell where a user has been."""
        table = _read_all(engine, runner, view)
        user_ids = pc.unique(table["user_id"]).drop_null().sort()
        listed = view.all_businesses(["business_id"])["business_id"]
        business_ids = pc.unique(pa.chunked_array(listed.chunks + table["business_id"].chunks)).drop_null()
        users, businesses = _numbers(table["user_id"], user_ids), _numbers(table["business_id"], business_ids)
        by_time = np.argsort(table["time"].to_numpy(), kind="stable").astype(np.int32)
        is_learnt = table["is_in_view"].to_numpy() & (businesses != NOBODY)
        stars, is_known = table["stars"].to_numpy(), np.ones(len(table), bool)
        del table
        pa.default_memory_pool().release_unused()  # the ids took more than all that is kept
        return cls(user_ids, business_ids, users, businesses, stars, by_time, is_known, is_learnt)

    def latest_of_each_user(self) -> Array:
        reviews = self._in_order(self.is_learnt & (self.users != NOBODY))
        return _last_of_each(reviews, self.users[reviews])

    def before(self, held_out: Array) -> Self:
        """Without those reviews, one for each user, or any that the same user wrote later, even outside the view."""
        turns = np.empty_like(self.by_time)
        turns[self.by_time] = np.arange(len(turns))
        first_unknown = np.full(len(self.user_ids) + 1, len(turns), turns.dtype)  # the last is NOBODY's
        first_unknown[self.users[held_out]] = turns[held_out]
        is_known = self.is_known & (turns < first_unknown[self.users])
        return replace(self, is_known=is_known, is_learnt=self.is_learnt & is_known)

    def verdicts(self) -> Array:
        """The view's rated reviews that count: all that have no user, and those that their user has not revised."""
        is_rated = self.is_known & (self.stars != UNRATED) & (self.businesses != NOBODY)
        signed = self._in_order(is_rated & (self.users != NOBODY))
        pairs = self.users[signed].astype(np.int64) * len(self.business_ids) + self.businesses[signed]
        verdicts = np.concatenate([_last_of_each(signed, pairs), np.flatnonzero(is_rated & (self.users == NOBODY))])
        in_view: Array = verdicts[self.is_learnt[verdicts]]
        return in_view

    def likes(self, verdicts: Array) -> csr_array:
        """How much each user likes each place."""
        return self._matrix(verdicts, LIKING[self.stars[verdicts]])

    def reviewed(self) -> csr_array:
        reviews = np.flatnonzero(self.is_known)
        return self._matrix(reviews, np.ones(len(reviews), bool))

    def _in_order(self, is_wanted: Array) -> Array:
        reviews: Array = self.by_time[is_wanted[self.by_time]]
        return reviews

    def _matrix(self, reviews: Array, values: Array) -> csr_array:
        users, businesses = self.users[reviews], self.businesses[reviews]
        kept = (users != NOBODY) & (businesses != NOBODY) & (values > 0)
        return csr_array((values[kept], (users[kept], businesses[kept])), (len(self.user_ids), len(self.business_ids)))


def _read_all(engine: Engine, runner: Runner, view: View) -> pa.Table:
    pieces, in_view = pieces_of(view.manifest), set(view.pieces)
    tasks = ([(piece, piece in in_view) for piece in group] for group in in_groups(pieces, ROWS_PER_TASK))
    tables = []
    with engine.progress("Gathering stars", rows_in(pieces)) as progress:
        for _, table in runner.map(_read, tasks, view.scan):
            tables.append(table)
            progress.advance(len(table))
    if not any(table["is_in_view"].to_numpy().any() for table in tables):
        raise YelpfeError("No review passes the filters, so there is nothing to learn from. Widen them.")
    return pa.concat_tables(tables)


def _read(pieces: list[tuple[Piece, bool]], scan: Scan) -> pa.Table:
    columns = ["user_id", "business_id", "stars", "date", *(name for one in scan.filters for name in one.columns)]
    reviews = pa.concat_tables(replace(scan, filters=()).read(piece, columns) for piece, _ in pieces)
    is_in_pieces = np.repeat([is_in for _, is_in in pieces], [piece.n_rows for piece, _ in pieces])
    numbers = {
        "stars": reviews["stars"].fill_null(UNRATED).cast(pa.int8()),
        "time": reviews["date"].cast(pa.int64()).fill_null(np.iinfo(np.int64).min),
        "is_in_view": scan.keeps(reviews) & is_in_pieces,
    }
    return pa.table({name: reviews[name] for name in ("user_id", "business_id")} | numbers)


def _numbers(ids: pa.ChunkedArray, distinct: pa.Array) -> Array:
    numbers: Array = pc.index_in(ids, distinct).fill_null(NOBODY).to_numpy()
    return numbers


def _last_of_each(reviews: Array, keys: Array) -> Array:
    last: Array = reviews[::-1][np.unique(keys[::-1], return_index=True)[1]]
    return last
