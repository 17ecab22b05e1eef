"""The section on businesses: the most reviewed, and opening hours."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.arrow import whole
from yelpfe.business.hours import DAYS, HOURS_COLUMNS
from yelpfe.compiled import Array
from yelpfe.reporting.blocks import NO_VALUE, Bar, Bars, Block, Cell, Grid, Section, Table, counted, percent
from yelpfe.reporting.census import Census
from yelpfe.reporting.provenance import is_cut
from yelpfe.store.filters import BUSINESS_COLUMNS, is_in
from yelpfe.store.view import View
from yelpfe.studies.moments import as_floats

TITLE = "Businesses and hours"
MOST_REVIEWED_SHOWN = 10
HOURS = range(24)


def businesses_in(view: View, census: Census) -> pa.Table:
    """As in the hours study, a filter on dates, or a sample, keeps those that still have a review."""
    table = view.all_businesses([*BUSINESS_COLUMNS, "name", *HOURS_COLUMNS])
    if view.is_whole:
        return table
    kept = view.keeps_businesses()
    if is_cut(view) or any(one.chooses_among_reviews for one in view.scan.filters):
        kept &= is_in(table["business_id"], whole(census.by_business["business_id"]))
    return table.filter(kept)


def count_unknown(census: Census, businesses: pa.Table) -> int:
    """Reviews that name a business which is not among these."""
    named = census.by_business.filter(pc.field("business_id") != "")
    is_known = is_in(named["business_id"], whole(businesses["business_id"]))
    return int(named["count_all"].to_numpy()[~is_known].sum())


def businesses_section(census: Census, businesses: pa.Table) -> Section:
    if not len(businesses):
        return Section(TITLE, "There are no businesses, and so no opening hours.")
    blocks: list[Block] = [*_most_reviewed(census, businesses)]
    with_hours = businesses.select(HOURS_COLUMNS).filter(businesses["has_hours"])
    lead = f"Opening hours are known for {len(with_hours):,} of {counted(len(businesses), 'business', 'businesses')}."
    if len(with_hours):
        blocks += [_usual_hours(with_hours), _open_by_hour(with_hours)]
    return Section(TITLE, lead, blocks)


def _most_reviewed(census: Census, businesses: pa.Table) -> list[Bars]:
    rows = pc.index_in(census.by_business["business_id"], whole(businesses["business_id"]), skip_nulls=True)
    known = census.by_business.append_column("row", rows).drop_null()
    top = known.sort_by([("count_all", "descending"), ("row", "ascending")]).slice(0, MOST_REVIEWED_SHOWN)
    named = businesses.select(["name", "business_id"]).take(top["row"]).to_pylist()
    bars = [
        Bar(one["name"] or one["business_id"], count, f"{count:,}")
        for one, count in zip(named, top["count_all"].to_pylist(), strict=True)
    ]
    return [Bars("Most reviewed businesses", bars)] if bars else []


def _times(hours: pa.Table, day: str) -> Array:
    """Two rows, of opening and closing times, with NaN for a business that is not open."""
    return np.ascontiguousarray(as_floats(hours.select([f"{day}_open", f"{day}_close"])).T)


def _is_known(hours: pa.Table, day: str) -> Array:
    is_known: Array = ~(hours["monday_unknown"].to_numpy() & (day == "monday"))
    return is_known


def _usual_hours(hours: pa.Table) -> Table:
    rows = []
    for day in DAYS:
        times = _times(hours, day)
        times = times[:, ~np.isnan(times[0])]
        medians = map(_clock, np.median(times, axis=1)) if times.size else [NO_VALUE] * 2
        rows.append([day.title(), percent(times.shape[1], _is_known(hours, day).sum()), *medians])
    note = "Of the businesses with hours. Times are medians."
    if n_unknown := int((~_is_known(hours, "monday")).sum()):
        note += f" Monday leaves out {n_unknown:,} whose entry is Yelp's placeholder, 0:0-0:0."
    return Table("Usual hours", ["Day", "Open", "Opens", "Closes"], rows, note)


def _clock(hours: float) -> str:
    hour, minute = divmod(round(hours * 60), 60)
    return f"{hour - 24 * ((hour, minute) > (24, 0))}:{minute:02}"


def _open_by_hour(hours: pa.Table) -> Grid:
    shares = {}
    for yesterday, day in zip(np.roll(DAYS, 1), DAYS, strict=True):
        is_known = _is_known(hours, day)
        (opens, closes), closed_late = _times(hours, day)[:, is_known], _times(hours, yesterday)[1, is_known] - 24
        n_open = [np.count_nonzero((opens <= hour) & (hour < closes) | (hour < closed_late)) for hour in HOURS]
        shares[day[:3].title()] = [count / max(len(opens), 1) for count in n_open]
    peak = max(map(max, shares.values()))
    return Grid(
        "Share of businesses open, by hour",
        {day: [Cell(share / (peak or 1), percent(share)) for share in of_day] for day, of_day in shares.items()},
        [f"{hour}:00" for hour in HOURS],
        f"At the start of each hour. White is none, and the darkest is {percent(peak)}.",
        label_every=4,
    )
