"""A model's strongest terms, as words rather than column numbers."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.models.job import Problem
from yelpfe.models.lanes import Stretch, deal, mix
from yelpfe.models.linear import Linear
from yelpfe.store.naming import ColumnNamer
from yelpfe.store.scan import Piece
from yelpfe.store.targets import Label, Target

KEPT_EACH_WAY = 250
ROWS_AT_A_TIME = 4096
ROWS_TO_READ = range(30_000, 300_000)  # the longer only while some column has not been met
OTHERS_SHOWN = 5


@dataclass(frozen=True)
class TermWeight:
    term: str
    weight: float
    label: Label | None  # the class that a positive weight favours; None for more stars
    column: int
    shares_column_with: list[str]


def directions(classes: list[Label], target: Target) -> dict[Label | None, Array]:
    """How to read one weight off a term's coefficients: their slope over the stars, or one class against the rest."""
    if target.is_ordered:
        centred = np.array(classes) - np.mean(np.array(classes))
        return {None: centred / (centred @ centred)}
    contrasts = (np.eye(len(classes)) * len(classes) - 1) / (len(classes) - 1)
    return dict(list(zip(classes, contrasts, strict=True))[len(classes) == 2 :])


def strongest_terms(linear: Linear, pieces: list[Piece], problem: Problem) -> list[TermWeight]:
    """For each direction, from the most positive to the most negative."""
    if problem.settings.lacks_tokenizer:
        return []  # columns can't be traced back to terms without it
    strongest: dict[Label | None, list[tuple[int, float]]] = {}
    for label, direction in directions(problem.classes, problem.source.target).items():
        weights = linear.term_coef @ direction
        chosen = _extremes(weights)
        strongest[label] = list(zip(linear.columns[chosen].tolist(), weights[chosen].tolist(), strict=True))
    terms = _terms_of(np.unique([column for pairs in strongest.values() for column, _ in pairs]), pieces, problem)
    return [
        TermWeight(terms[column][0], weight, label, column, terms[column][1 : 1 + OTHERS_SHOWN])
        for label, pairs in strongest.items()
        for column, weight in pairs
        if column in terms
    ]


def _extremes(weights: Array) -> Array:
    order = np.argsort(-weights)
    order = order[weights[order] != 0]  # under the L1 penalty, most are
    return order if len(order) <= 2 * KEPT_EACH_WAY else np.append(order[:KEPT_EACH_WAY], order[-KEPT_EACH_WAY:])


def _terms_of(columns: Array, pieces: list[Piece], problem: Problem) -> dict[int, list[str]]:
    def load(stretch: Stretch) -> pa.Array:
        examples = problem.source.along(stretch, ["text"])
        return examples.table["text"].take(examples.rows).combine_chunks()

    namer = ColumnNamer(problem.settings, columns.astype(np.int64))
    for number, texts in enumerate(mix(deal(pieces, 1)[0], load, ROWS_AT_A_TIME), 1):
        namer.read(pa.concat_arrays(texts))
        if number * ROWS_AT_A_TIME >= (ROWS_TO_READ.start if namer.has_met_all else ROWS_TO_READ.stop):
            break
    terms: dict[int, list[str]] = {}
    for found in namer.terms().to_pylist():
        terms.setdefault(found["column"], []).append(found["term"])
    return terms
