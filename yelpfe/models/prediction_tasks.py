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
from yelpfe.store.parquet import COUNT_COLUMNS, counts_from_arrow
from yelpfe.store.scan import Piece, Scan
from yelpfe.store.targets import STARS
from yelpfe.text.strings import Strings

STORE_COLUMNS = ["user_id", "business_id", "date", "stars"]


class Scored(NamedTuple):
    tables: list[pa.Table]
    tally: Tally
    rejects: list[Reject]
    account: Account


def score_block(block: Block, model: Model, scan: Scan | None) -> Scored:
    """Every row with a label is scored. `scan` brings the filters."""
    tables, tally, rejects, account = [], Tally(), [], Account()
    for batch in block.batches(account):
        reviews = batch.table.filter(scan.keeps(batch.table)) if scan and scan.filters else batch.table
        probabilities = model.probabilities_of(Strings.from_arrow(reviews["text"]))
        tables.append(prediction_table(model, reviews, probabilities))
        tally += _tally(model, reviews, probabilities, np.ones(len(reviews), bool))
        rejects += batch.rejects
    return Scored(tables, tally, rejects, account)


def score_pieces(
    pieces: list[Piece], model: Model, scan: Scan, inputs: list[str], unseen_parts: frozenset[str]
) -> Scored:
    """Only test rows are scored. Stored counts are used if they are among the `inputs`, and else the text."""
    tables, tally = [], Tally()
    for piece in pieces:
        reviews = scan.read(piece, ["review_id", *STORE_COLUMNS, *inputs])
        if COUNT_COLUMNS[0] in inputs:
            probabilities = model.linear.probabilities(counts_from_arrow(reviews))
        else:
            probabilities = model.probabilities_of(Strings.from_arrow(reviews["text"]))
        tables.append(store_prediction_table(model, reviews, probabilities, piece.path in unseen_parts))
        tally += _tally(model, reviews, probabilities, tables[-1]["is_test"].to_numpy())
    return Scored(tables, tally, [], Account())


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


def _tally(model: Model, reviews: pa.Table, probabilities: Array, counted: Array) -> Tally:
    if model.target.column not in reviews.column_names:
        return Tally()
    labels = model.target.labels(reviews)
    counted = counted & labels.is_valid().to_numpy(zero_copy_only=False)
    return Tally.of(labels.filter(counted), probabilities[counted], model.classes, model.target)
