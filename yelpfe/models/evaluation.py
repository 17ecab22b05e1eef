"""`evaluate`: a saved model's test scores for each group of reviews, and what test and training rows share."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np
import pyarrow as pa

from yelpfe.engine import ComputeOptions, open_engine
from yelpfe.errors import YelpfeError
from yelpfe.location import PathLike
from yelpfe.models.breakdown import DIMENSIONS, Group, cells_of, groups_of, score_group, summed
from yelpfe.models.examples import Source, tasks_over
from yelpfe.models.groups import chosen_from
from yelpfe.models.model import Model
from yelpfe.models.options import DEFAULT_NAME
from yelpfe.models.overlap import IdSet, Overlap
from yelpfe.models.prediction_tasks import inputs_for, parts_since, probabilities_of_rows
from yelpfe.models.storage import find_model, read_model
from yelpfe.records import as_html
from yelpfe.store.filters import Filter
from yelpfe.store.join import Businesses
from yelpfe.store.scan import Piece, Scan, rows_in
from yelpfe.store.targets import Names
from yelpfe.store.view import View, as_view

if TYPE_CHECKING:
    import pandas as pd

ID_COLUMNS = ["user_id", "business_id"]


@dataclass(frozen=True)
class Evaluation:
    overall: Group
    groups: list[Group]
    users: Overlap
    businesses: Overlap

    def __repr__(self) -> str:
        scores = self.overall.scores
        return (
            f"<Evaluation on {scores.test_rows:,} test rows: {scores.accuracy:.1%} right, {len(self.groups):,} groups>"
        )

    def _repr_html_(self) -> str:
        return as_html(self.to_pandas(), repr(self))

    def to_pandas(self) -> "pd.DataFrame":
        """A row for all the test rows, then one for each group."""
        import pandas as pd

        rows = [vars(group) | vars(group.scores) for group in (self.overall, *self.groups)]
        values = pd.Series([row["value"] for row in rows], dtype=object)  # or a null would make floats of the years
        return pd.DataFrame(rows).assign(value=values).drop(columns=["scores", "per_class", "confusion_matrix"])


@dataclass(frozen=True)
class _Side:
    """The training rows, or the test rows."""

    n_rows: int = 0
    users: IdSet = field(default_factory=IdSet)
    businesses: IdSet = field(default_factory=IdSet)

    def __add__(self, other: "_Side") -> "_Side":
        return _Side(self.n_rows + other.n_rows, self.users | other.users, self.businesses | other.businesses)


class _Plan(NamedTuple):
    testing: Scan
    training: Scan
    inputs: list[str]
    pieces_tested: frozenset[Piece]
    unseen_parts: frozenset[str]


def evaluate(
    store: PathLike | View, *, by: Names = None, name: str = DEFAULT_NAME, **compute: Unpack[ComputeOptions]
) -> Evaluation:
    """Score a saved model on a view's test rows: overall, and `by` each of "city", "state", "category" and "year"."""
    dimensions = chosen_from(DIMENSIONS, by, "--by")
    view = as_view(store)
    folder, businesses = find_model(view.location, name), Businesses.of(view.scan)
    model = read_model(folder, view.settings.tokenizer)
    _check(model, view, dimensions)
    as_trained = replace(view.scan, filters=tuple(map(_filter_from_json, model.filters)))
    plan = _Plan(
        view.scan, as_trained, inputs_for(model, view), frozenset(view.pieces), parts_since(model, view.manifest)
    )
    every_piece = View(view.location, view.manifest).pieces
    tables, test, training = [], _Side(), _Side()
    with open_engine(compute) as engine, engine.progress("Evaluating", rows_in(every_piece)) as progress:
        runner = engine.runner(*view.extent, in_threads=True)
        shared = runner.submit(read_model, folder, model.settings.tokenizer)
        for pieces, found in runner.map(_look_at, tasks_over(every_piece), shared, plan):
            tables += found[0]
            test, training = test + found[1], training + found[2]
            progress.advance(rows_in(pieces))
    if not tables:
        raise YelpfeError(
            f"The model {name!r} has no test rows here. Loosen the filters, or train it with a --test-size above 0."
        )
    cells = summed(pa.concat_tables(tables))
    is_as_trained = training.n_rows == model.training_rows
    return Evaluation(
        score_group("all", None, cells, model),
        [group for dimension in dimensions for group in groups_of(cells, dimension, model, businesses)],
        test.users.overlap_with(training.users if is_as_trained else None),
        test.businesses.overlap_with(training.businesses if is_as_trained else None),
    )


def _check(model: Model, view: View, dimensions: tuple[str, ...]) -> None:
    model.target.check(view.schema, Businesses.of(view.scan))
    for dimension in dimensions:
        if DIMENSIONS[dimension] and not view.manifest.businesses:
            raise YelpfeError(f"--by {dimension} needs businesses. Give `yelpfe features` the business file too.")


def _filter_from_json(document: dict[str, Any]) -> Filter:
    restore: dict[type, Any] = {list: tuple, str: datetime.fromisoformat}
    return Filter(**{name: restore.get(type(value), type(value))(value) for name, value in document.items()})


def _look_at(pieces: list[Piece], model: Model, plan: _Plan) -> tuple[list[pa.Table], _Side, _Side]:
    tables, test, training = [], _Side(), _Side()
    source, businesses = Source(plan.training, model.target, model.split), Businesses.of(plan.testing)
    for piece in pieces:
        if piece.path not in plan.unseen_parts:
            examples = source.training(piece, ID_COLUMNS)
            training += _side_of(examples.table.take(examples.rows))
        if piece in plan.pieces_tested and len(reviews := _test_rows(piece, model, plan)):
            labels, rows = model.target.labels(reviews, businesses), businesses.rows_of(reviews)
            tables.append(cells_of(model, reviews, labels, probabilities_of_rows(model, reviews, businesses), rows))
            test += _side_of(reviews)
    return [summed(pa.concat_tables(tables))] if tables else [], test, training


def _test_rows(piece: Piece, model: Model, plan: _Plan) -> pa.Table:
    """Those that have a label."""
    reviews = plan.testing.read(piece, [*ID_COLUMNS, "date", model.split.column, *plan.inputs])
    is_labelled = np.asarray(model.target.labels(reviews, Businesses.of(plan.testing)).is_valid())
    return reviews.filter(is_labelled & (model.split.is_test(reviews) | (piece.path in plan.unseen_parts)))


def _side_of(reviews: pa.Table) -> _Side:
    return _Side(len(reviews), *(IdSet.of(reviews[name]) for name in ID_COLUMNS))
