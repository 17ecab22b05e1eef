"""What a worker does to score a block of a file, or some pieces of a store."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.models.model import Model
from yelpfe.models.scores import Tally, by_stars
from yelpfe.sources.account import Account
from yelpfe.sources.blocks import Block
from yelpfe.sources.rejects import Reject
from yelpfe.store.join import UNKNOWN, Businesses
from yelpfe.store.manifest import Manifest
from yelpfe.store.parquet import COUNT_COLUMNS
from yelpfe.store.scan import Piece, Scan
from yelpfe.store.targets import STARS
from yelpfe.store.view import View
from yelpfe.text.strings import Strings

STORE_COLUMNS = ["user_id", "business_id", "date", "stars"]


class Scored(NamedTuple):
    tables: list[pa.Table]
    tally: Tally
    rejects: list[Reject]
    account: Account
    unknown_businesses: int  # rows whose business the model would have used


def score_block(block: Block, model: Model, scan: Scan | None) -> Scored:
    """Every row with a label is scored. `scan` brings the filters and the businesses."""
    businesses = Businesses.of(scan) if scan else None
    tables, tally, rejects, account, n_unknown = [], Tally(), [], Account(), 0
    for batch in block.batches(account):
        reviews = batch.table.filter(scan.keeps(batch.table)) if scan and scan.filters else batch.table
        probabilities = model.probabilities_of(Strings.from_arrow(reviews["text"]), reviews, businesses)
        tables.append(prediction_table(model, reviews, probabilities))
        tally += _tally(model, reviews, businesses, probabilities, np.ones(len(reviews), bool))
        rejects += batch.rejects
        n_unknown += _count_unknown(model, reviews, businesses)
    return Scored(tables, tally, rejects, account, n_unknown)


def score_pieces(
    pieces: list[Piece], model: Model, scan: Scan, inputs: list[str], unseen_parts: frozenset[str]
) -> Scored:
    """Only test rows are scored."""
    tables, tally, n_unknown, businesses = [], Tally(), 0, Businesses.of(scan)
    for piece in pieces:
        reviews = scan.read(piece, ["review_id", *STORE_COLUMNS, *inputs])
        probabilities = probabilities_of_rows(model, reviews, businesses)
        tables.append(store_prediction_table(model, reviews, probabilities, piece.path in unseen_parts))
        tally += _tally(model, reviews, businesses, probabilities, tables[-1]["is_test"].to_numpy())
        n_unknown += _count_unknown(model, reviews, businesses)
    return Scored(tables, tally, [], Account(), n_unknown)


def _count_unknown(model: Model, reviews: pa.Table, businesses: Businesses | None) -> int:
    if businesses is None or not model.covariates.of_business.names:
        return 0
    return int(np.sum(businesses.rows_of(reviews) == UNKNOWN))


def inputs_for(model: Model, view: View) -> list[str]:
    """The columns to read. Stored features serve only if they were made as the model's were."""
    features = model.inputs if view.settings == model.settings else ["text"]
    return [*features, *{model.target.column} & set(view.schema.names)]


def probabilities_of_rows(model: Model, reviews: pa.Table, businesses: Businesses) -> Array:
    if COUNT_COLUMNS[0] in reviews.column_names:
        return model.stored_probabilities(reviews, businesses)
    return model.probabilities_of(Strings.from_arrow(reviews["text"]), reviews, businesses)


def parts_since(model: Model, manifest: Manifest) -> frozenset[str]:
    """Those appended after the model was trained. It has seen none of their rows, so all are test rows."""
    for run in range(1, len(manifest.runs)):
        if manifest.before(run).rows_digest == model.trained_on:
            return frozenset(part.path for part in manifest.parts if part.run >= run)
    return frozenset()


def prediction_table(model: Model, reviews: pa.Table, probabilities: Array) -> pa.Table:
    prediction = pa.array(model.classes).take(probabilities.argmax(axis=1))
    labels = STARS if model.target.is_ordered else model.classes
    if model.target.is_ordered:
        probabilities = by_stars(probabilities, model.classes)
    by_label = {f"p_{label}": column for label, column in zip(labels, probabilities.T, strict=True)}
    return pa.table({"review_id": reviews["review_id"], "prediction": prediction} | by_label)


def store_prediction_table(model: Model, reviews: pa.Table, probabilities: Array, all_unseen: bool = False) -> pa.Table:
    table = prediction_table(model, reviews, probabilities)
    table = table.append_column("is_test", pa.array(model.split.is_test(reviews) | all_unseen))
    for name in STORE_COLUMNS:
        table = table.append_column(name, reviews[name])
    return table


def _tally(
    model: Model, reviews: pa.Table, businesses: Businesses | None, probabilities: Array, counted: Array
) -> Tally:
    if model.target.column not in reviews.column_names:
        return Tally()
    labels = model.target.labels(reviews, businesses)
    counted = counted & labels.is_valid().to_numpy(zero_copy_only=False)
    return Tally.of(labels.filter(counted), probabilities[counted], model.classes, model.target)
