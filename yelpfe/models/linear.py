"""What the linear learners produce: weighted terms in, a softmax over the classes out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yelpfe.compiled import Array
from yelpfe.store.weighting import DROPPED, ModelScheme, Weighting
from yelpfe.text.counts import Counts


@dataclass(frozen=True)
class Linear:
    """Only the term columns seen in training are kept.

    `coef` has a row for each of those, then one for each covariate, and a last one for all the other terms.
    """

    scheme: ModelScheme
    n_columns: int
    columns: Array
    scale: Array
    coef: Array
    intercept: Array

    @cached_property
    def weighting(self) -> Weighting:
        weighting = Weighting.of_some(self.scheme, self.columns, np.append(self.scale, 0), self.n_columns)
        if self.coef[-1].any():
            weighting.position[weighting.position == DROPPED] = len(self.columns)
        return weighting

    @property
    def uses_terms(self) -> bool:
        return len(self.columns) > 0

    @property
    def term_coef(self) -> Array:
        return self.coef[: len(self.columns)]

    @property
    def covariate_coef(self) -> Array:
        return self.coef[len(self.columns) : -1]

    def scores(self, counts: Counts, rows: Array | None = None) -> Array:
        scores: Array = self.weighting.apply(counts, rows).times(self.coef) + self.intercept
        return scores

    def probabilities(self, counts: Counts, rows: Array | None = None, added: Array | float = 0.0) -> Array:
        """`added` is what the covariates add to the scores."""
        scores = self.scores(counts, rows) + added
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities: Array = odds / odds.sum(axis=1, keepdims=True)
        return probabilities

    def dense(self, by_kept_column: Array) -> Array:
        """`scale` with a 0 appended, or `coef`, spread over all the columns."""
        spread: Array = by_kept_column[self.weighting.position]  # DROPPED is -1: the last row
        return spread
