"""The sections on the reviews' numbers: stars, time and text statistics."""

from typing import Any

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.reporting.blocks import (
    NO_VALUE,
    STAR_COLOURS,
    Bar,
    Bars,
    Block,
    Point,
    Section,
    Series,
    Table,
    counted,
    percent,
    round_levels,
)
from yelpfe.reporting.census import Census
from yelpfe.store.targets import STARS

PERIODS = {"day": "datetime64[D]", "month": "datetime64[M]", "year": "datetime64[Y]"}
MAX_PERIODS = 62
STATISTICS = {
    "n_chars": "Characters",
    "n_upper_words": "Upper-case words",
    "n_title_words": "Title-case words",
    "n_punctuation": "Punctuation marks",
    "flesch_kincaid_grade": "Flesch-Kincaid grade",
}


def headlines(census: Census, n_businesses: int) -> dict[str, str]:
    shown = {"Reviews": f"{census.n_reviews:,}", "Businesses": f"{n_businesses:,}"}
    if counts := {stars: row["count_all"] for stars, row in census.ratings.items()}:
        shown["Mean stars"] = f"{sum(stars * count for stars, count in counts.items()) / sum(counts.values()):.2f}"
    if census.n_reviews:
        shown["Words per review"] = _mean("n_words", census.by_stars.to_pylist())
    if len(days := _dated(census)["day"].to_numpy()):
        shown["Years"] = "–".join(dict.fromkeys(map(str, days[[0, -1]].astype(PERIODS["year"]))))
    return shown


def stars_section(census: Census) -> Section:
    blocks: list[Block] = [*_by_stars(census)] if census.ratings else []
    days = _dated(census)
    if len(days):
        first, last = days["day"].to_numpy()[[0, -1]]
        lead = f"The reviews run from {first} to {last}." if first < last else f"The only date is {first}."
        blocks += _over_time(days)
    else:
        lead = "No review has a date."
    return Section("Stars and time", lead + " No review has stars." * (not census.ratings), blocks)


def statistics_section(census: Census) -> Section:
    groups = {f"{stars}★": [row] for stars, row in census.ratings.items()} | {"All": census.by_stars.to_pylist()}
    rows = [[_spelled_out(name), *(_mean(name, group) for group in groups.values())] for name in census.statistics]
    title = "Mean per review" + ", by stars" * bool(census.ratings)
    note = "Words are what lies between white space. Word density is characters / (words + 1)."
    return Section("Text statistics", blocks=[Table(title, ["Statistic", *groups], rows, note, is_wide=True)])


def _spelled_out(statistic: str) -> str:
    return STATISTICS.get(statistic, statistic.removeprefix("n_").replace("_", " ").capitalize())


def _mean(statistic: str, rows: list[dict[str, Any]]) -> str:
    """To three digits."""
    total, count = (sum(row[f"{statistic}_{what}"] for row in rows) for what in ("sum", "count"))
    if not count:
        return NO_VALUE
    mean = total / count
    return f"{mean:,.{sum(abs(mean) < limit for limit in (9.995, 99.95))}f}"


def _by_stars(census: Census) -> list[Bars]:
    ratings = census.ratings
    n_rated = sum(row["count_all"] for row in ratings.values())
    counts, lengths = [], []
    for stars in reversed(STARS):
        label, colour = counted(stars, "star"), STAR_COLOURS[stars]
        count = ratings[stars]["count_all"] if stars in ratings else 0
        counts.append(Bar(label, count, f"{count:,} ({percent(count, n_rated)})", colour))
        if count:
            lengths.append(
                Bar(label, ratings[stars]["n_words_sum"] / count, _mean("n_words", [ratings[stars]]), colour)
            )
    return [Bars("Reviews by stars", counts), Bars("Words per review, by stars", lengths)]


def _dated(census: Census) -> pa.Table:
    return census.by_day.drop_null().sort_by("day")


def _over_time(days: pa.Table) -> list[Series]:
    unit, periods, note = _periods(days["day"].to_numpy())
    places = np.searchsorted(periods, days["day"].to_numpy().astype(periods.dtype))
    counts, stars, n_rated = (
        np.bincount(places, days[name].to_numpy()).astype(int).tolist()
        for name in ("count_all", "stars_sum", "stars_count")
    )
    labels = list(map(str, periods))
    totals = [Point(label, count, f"{count:,}") for label, count in zip(labels, counts, strict=True)]
    means = [
        Point(label, total / n, f"{total / n:.2f}") if n else Point(label, None, NO_VALUE)
        for label, total, n in zip(labels, stars, n_rated, strict=True)
    ]
    series = [Series(f"Reviews per {unit}", totals, round_levels(max(counts)), note=note)]
    if any(n_rated):
        series.append(Series(f"Mean stars per {unit}", means, {one: str(one) for one in STARS}, True, note))
    return series


def _periods(days: Array) -> tuple[str, Array, str]:
    """The finest unit that a chart has room for, its periods from the first day to the last, and a note on them."""
    for unit, dtype in PERIODS.items():
        first, last = days[[0, -1]].astype(dtype)
        if (last - first).astype(int) < MAX_PERIODS:
            return unit, np.arange(first, last + 1), f"The first and last {unit} may be incomplete." * (unit != "day")
    return "year", np.unique(days.astype(PERIODS["year"])), "Years without a review are left out."
