"""Reviews summed up for each business or user."""

import dask.dataframe as dd

from yelpfe.errors import UsageError

KEYS = {"business": "business_id", "user": "user_id"}
VOTES = ("useful", "funny", "cool")
# The result's column -> the reviews' column, and what is taken of it.
AGGREGATES = {
    "n_reviews": ("n_words", "count"),  # which is never null
    "mean_stars": ("stars", "mean"),
    "std_stars": ("stars", "std"),
    **{f"total_{vote}": (vote, "sum") for vote in VOTES},
    "mean_words": ("n_words", "mean"),
    "first_date": ("date", "min"),
    "last_date": ("date", "max"),
}
PARTITIONS_PER_RESULT = 32  # two million users don't fit in one task of a small worker


def aggregate(reviews: dd.DataFrame, by: str) -> dd.DataFrame:
    if by not in KEYS:
        raise UsageError(f"Reviews are aggregated by {' or '.join(map(repr, KEYS))}, not by {by!r}.")
    needed = reviews[[KEYS[by], *dict.fromkeys(column for column, _ in AGGREGATES.values())]]
    numbers = needed.fillna(dict.fromkeys(VOTES, 0)).astype({"stars": "float64", **dict.fromkeys(VOTES, "int64")})
    n_results = -(-reviews.npartitions // PARTITIONS_PER_RESULT)
    totals: dd.DataFrame = numbers.groupby(KEYS[by], dropna=True).agg(split_out=n_results, **AGGREGATES)
    return totals
