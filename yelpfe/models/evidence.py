"""What a classifier sees of some reviews, whether they are stored or new."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.featurize import featurizer_for
from yelpfe.models.covariates import Covariates
from yelpfe.models.groups import settings_for
from yelpfe.store.join import Businesses
from yelpfe.store.parquet import counts_from_arrow
from yelpfe.text.counts import Counts
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings


class Evidence(NamedTuple):
    counts: Counts
    of_text: Array  # the scaled covariates that come from the text
    rows: Array | None = None  # those of `counts` that are meant, if not all
    reviews: pa.Table | None = None  # has each one's business id, to look up in `businesses`
    businesses: Businesses | None = None

    @classmethod
    def of_texts(cls, texts: Strings, settings: TextSettings, covariates: Covariates) -> Self:
        """Valid until the thread's next analysis."""
        means = covariates.vectors.of_texts(texts)
        analysis = featurizer_for(settings_for(covariates.groups, settings)).analyze(texts)
        statistics = analysis.statistics() if covariates.of_text.names else {}
        counts = analysis.counts()
        return cls(counts, covariates.scaled(statistics, np.hstack([covariates.vectors.of_counts(counts), means])))

    @classmethod
    def of_stored(cls, reviews: pa.Table, rows: Array | None, covariates: Covariates, businesses: Businesses) -> Self:
        counts = counts_from_arrow(reviews)
        if not covariates.names:
            return cls(counts, np.zeros((len(reviews if rows is None else rows), 0)), rows)
        if rows is not None:
            reviews = reviews.select(covariates.inputs).take(rows)
        return cls(counts, covariates.of_stored(reviews), rows, reviews, businesses)

    def added_scores(self, covariates: Covariates, coef: Array) -> Array:
        """What the covariates add to a linear model's scores. `coef` has a row for each of their names."""
        width = self.of_text.shape[1]
        scores: Array = self.of_text @ coef[:width]
        return scores + covariates.of_business.scores(coef[width:], self.reviews, self.businesses)

    def dense(self, covariates: Covariates) -> Array:
        """All the covariates, as a forest takes them."""
        of_business = covariates.of_business.dense(self.reviews, self.businesses)
        shape = len(self.of_text), of_business.shape[-1]
        return np.hstack([self.of_text, np.broadcast_to(of_business, shape)], dtype=np.float32)
