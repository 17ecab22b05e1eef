"""A trained linear model: the default one, or Naive Bayes."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from yelpfe.compiled import Array
from yelpfe.featurize import featurizer_for
from yelpfe.models.evidence import Evidence
from yelpfe.models.groups import settings_for
from yelpfe.models.linear import Linear
from yelpfe.models.model import Model, Weights
from yelpfe.models.strongest import directions
from yelpfe.store.targets import Label
from yelpfe.store.weighting import columns_for
from yelpfe.text.strings import Strings

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

ARRAYS = ("columns", "scale", "coef", "intercept")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LinearModel(Model):
    linear: Linear

    @classmethod
    def load(cls, document: dict[str, Any], arrays: Mapping[str, Array], **fields: Any) -> Self:
        linear = Linear(document["weighting"], fields["settings"].n_columns, *(arrays[name] for name in ARRAYS))
        return cls(linear=linear, **fields)

    def saved(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {"weighting": self.linear.scheme}, {name: getattr(self.linear, name) for name in ARRAYS}

    @property
    def uses_terms(self) -> bool:
        return self.linear.uses_terms

    @property
    def inputs(self) -> list[str]:
        return [*columns_for(self.linear.scheme), *self.covariates.inputs]

    def to_sklearn(self) -> "Pipeline":
        from yelpfe.models.to_sklearn import to_pipeline

        return to_pipeline(self.settings, self.linear, self.classes, self.covariates)

    def _probabilities(self, evidence: Evidence) -> Array:
        added = evidence.added_scores(self.covariates, self.linear.covariate_coef)
        return self.linear.probabilities(evidence.counts, evidence.rows, added)

    def _column_weights(self, evidence: Evidence, prediction: Label) -> Weights:
        names = self.covariates.text_names
        shifts = evidence.of_text[0] * (self.linear.covariate_coef[: len(names)] @ self._direction_for(prediction))
        by_name: defaultdict[str, float] = defaultdict(float)
        for name, shift in zip(names, shifts.tolist(), strict=True):
            by_name[name] += shift
        return list(by_name.items())

    def _term_weights(self, text: Strings, prediction: Label) -> Weights:
        analysis = featurizer_for(settings_for(self.covariates.groups, self.settings)).analyze(text)
        counts = analysis.counts()
        spelled: defaultdict[int, dict[str, None]] = defaultdict(dict)
        terms, columns = analysis.ngrams.spell(np.ones(self.settings.n_columns, bool))
        for term, column in zip(terms.to_python(), columns.tolist(), strict=True):
            spelled[column][term] = None
        used = counts.term_ids[self.linear.weighting.position[counts.term_ids] >= 0].tolist()
        row = self.linear.weighting.apply(counts)
        weights = row.values * (self.linear.coef[row.positions] @ self._direction_for(prediction))
        return [(" / ".join(spelled[column]), weight) for column, weight in zip(used, weights.tolist(), strict=True)]

    def _direction_for(self, prediction: Label) -> Array:
        by_label = directions(self.classes, self.target)
        if self.target.is_ordered:
            return by_label[None]
        return by_label[prediction] if prediction in by_label else -by_label[self.classes[1]]
