"""A trained forest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from yelpfe.compiled import Array
from yelpfe.errors import YelpfeError
from yelpfe.models.evidence import Evidence
from yelpfe.models.model import Model, Weights
from yelpfe.models.trees import Forest
from yelpfe.store.targets import Label

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ForestModel(Model):
    forest: Forest

    @classmethod
    def load(cls, document: dict[str, Any], arrays: Mapping[str, Array], **fields: Any) -> Self:
        return cls(forest=Forest.load(arrays), **fields)

    def saved(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {}, self.forest.arrays()

    @property
    def uses_terms(self) -> bool:
        return False

    @property
    def inputs(self) -> list[str]:
        return self.covariates.inputs

    def to_sklearn(self) -> "Pipeline":
        raise YelpfeError(
            "scikit-learn has no public way to rebuild trees, so a forest can't become a pipeline. "
            "Use the model's own predict and predict_proba, or train with --model sgd."
        )

    def _probabilities(self, evidence: Evidence) -> Array:
        return self.forest.probabilities(evidence.dense(self.covariates))

    def _column_weights(self, evidence: Evidence, prediction: Label) -> Weights:
        """How far the expected stars, or the prediction's probability, would fall with each column at its mean."""
        names = list(dict.fromkeys(self.covariates.text_names))
        row = evidence.dense(self.covariates)
        is_blanked = np.array(names, str)[:, None] == np.array(self.covariates.names)
        probabilities = self.forest.probabilities(np.vstack([row, np.where(is_blanked, 0, row)]))
        worth = self.classes if self.target.is_ordered else [label == prediction for label in self.classes]
        outcomes = probabilities @ np.array(worth, np.float64)
        return list(zip(names, (outcomes[0] - outcomes[1:]).tolist(), strict=True))
