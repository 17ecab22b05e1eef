"""From stored counts to the batch that the heads learn from, with one copy of each term."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix

from yelpfe.compiled import Array, Scratch
from yelpfe.models.examples import Examples
from yelpfe.models.job import Problem
from yelpfe.store.parquet import counts_from_arrow
from yelpfe.store.weighting import Weighting
from yelpfe.text.counts import Counts


@dataclass(frozen=True)
class Chunk:
    """Some `rows` of a piece, and their classes. A slice shares the piece's memory."""

    counts: Counts
    covariate_inputs: pa.Table
    rows: Array
    classes: Array

    @classmethod
    def of(cls, examples: Examples, problem: Problem) -> Self:
        inputs = examples.table.select(problem.covariates.inputs)
        return cls(counts_from_arrow(examples.table), inputs, examples.rows, examples.class_numbers(problem.classes))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, some: slice) -> Self:
        return replace(self, rows=self.rows[some], classes=self.classes[some])


def shuffled_batch(
    chunks: list[Chunk], weighting: Weighting, problem: Problem, random: np.random.Generator, scratch: Scratch
) -> tuple[csr_matrix, Array]:
    """Weighted rows and their classes, shuffled once for all the heads. The next batch overwrites this one."""
    classes = np.concatenate([chunk.classes for chunk in chunks])
    order = random.permutation(len(classes))
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    if problem.uses_terms:
        X = weighting.scatter([(chunk.counts, chunk.rows) for chunk in chunks], places, scratch).to_scipy()
    else:
        X = csr_matrix((len(order), 0), dtype=np.float32)
    if problem.covariates.names:
        inputs = pa.concat_tables(chunk.covariate_inputs.take(chunk.rows) for chunk in chunks)
        X = problem.covariates.beside(X, inputs, order, problem.source.businesses)
    return X, classes[order]
