"""Test scores for each city, state, category or year, from counts that workers add up."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.arrow import whole
from yelpfe.compiled import Array
from yelpfe.models.intervals import effective_rows, wilson
from yelpfe.models.model import Model
from yelpfe.models.overlap import keys_of
from yelpfe.models.scores import Scores, Tally, star_hits
from yelpfe.store.filters import fold_city
from yelpfe.store.join import Businesses, take_known

# What --by takes -> the businesses' column that it reads.
DIMENSIONS = {"city": "city", "state": "state", "category": "categories", "year": None}
KEYS = ["business", "business_row", "year", "label", "predicted"]
SUMS = ["rows", "right", "right_five_star", "right_polarity"]


@dataclass(frozen=True)
class Group:
    by: str
    value: str | int | None  # None for the rows that have no city, say
    accuracy_low: float
    accuracy_high: float
    scores: Scores


def cells_of(model: Model, reviews: pa.Table, labels: pa.Array, probabilities: Array, business_rows: Array) -> pa.Table:
    """A cell counts the test rows that agree in all of `KEYS`."""
    predicted = pa.array(model.classes).take(probabilities.argmax(axis=1))
    hits = star_hits(labels, probabilities, model.classes, model.target)
    keys = [keys_of(reviews["business_id"]), business_rows, pc.year(reviews["date"]), labels, predicted]
    sums = [np.ones(len(labels)), pc.equal(labels, predicted), *hits]
    return pa.table([*keys, *(np.asarray(one).astype(np.int64) for one in sums)], names=KEYS + SUMS)


def summed(cells: pa.Table, keys: list[str] = KEYS) -> pa.Table:
    sums = cells.group_by(keys, use_threads=False).aggregate([(name, "sum") for name in SUMS])
    return sums.rename_columns({f"{name}_sum": name for name in SUMS}).select(keys + SUMS)


def groups_of(cells: pa.Table, by: str, model: Model, businesses: Businesses) -> list[Group]:
    """Years in order, and other groups largest first."""
    groups = [score_group(by, value, cells.take(rows), model) for value, rows in _members(cells, by, businesses)]
    if by == "year":
        return sorted(groups, key=lambda group: (group.value is None, group.value))
    return sorted(groups, key=lambda group: (group.value is None, -group.scores.test_rows, group.value))


def score_group(by: str, value: str | int | None, cells: pa.Table, model: Model) -> Group:
    outcomes = summed(cells, ["label", "predicted"]).to_pydict()
    pairs = zip(outcomes["label"], outcomes["predicted"], strict=True)
    counts = Counter(dict(zip(pairs, outcomes["rows"], strict=True)))
    tally = Tally(counts, sum(outcomes["right_five_star"]), sum(outcomes["right_polarity"]))
    n: float = counts.total()
    accuracy = sum(outcomes["right"]) / n
    if model.target.business_column:  # a business's reviews share their label, so they are not independent trials
        clusters = summed(cells, ["business"])
        n = effective_rows(clusters["rows"].to_numpy(), clusters["right"].to_numpy())
    return Group(by, value, *wilson(accuracy, n), Scores.of(tally, model.target, model.commonest_class))


def _members(cells: pa.Table, by: str, businesses: Businesses) -> Iterator[tuple[str | int | None, pa.Array]]:
    """Each value with the numbers of its cells. A cell is in all of its business's categories."""
    column, numbers = DIMENSIONS[by], np.arange(len(cells))
    if column is None:
        values = whole(cells[by])
    else:
        of_businesses = whole(businesses.read([column])[column])
        of_businesses = _one_spelling(of_businesses) if by == "city" else of_businesses
        values = take_known(of_businesses, cells["business_row"].to_numpy())
    if pa.types.is_list(values.type):
        values = pc.if_else(pc.greater(pc.list_value_length(values), 0), values, None)
        values = values.fill_null(pa.scalar([None], values.type))
        numbers, values = pc.list_parent_indices(values), values.flatten()
    lists = pa.table({"value": values, "cell": numbers}).group_by("value", use_threads=False)
    for value, members in zip(*lists.aggregate([("cell", "distinct")]).select(["value", "cell_distinct"]), strict=True):
        yield value.as_py(), members.values


def _one_spelling(cities: pa.Array) -> pa.Array:
    """Those that `--city` takes for one city become the commonest of them."""
    names = cities.to_pylist()
    commonest: dict[str, str] = {}
    spelling = {
        name: commonest.setdefault(fold_city(name), name.strip()) for name, _ in Counter(names).most_common() if name
    }
    return pa.array([spelling.get(name) for name in names], pa.string())
