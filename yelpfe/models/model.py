"""A trained model. It needs no store: it carries the settings that turn text into its features."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.errors import UsageError
from yelpfe.models.covariates import Covariates
from yelpfe.models.evidence import Evidence
from yelpfe.models.scores import Scores
from yelpfe.models.strongest import TermWeight
from yelpfe.records import Records
from yelpfe.store.join import Businesses
from yelpfe.store.split import Split
from yelpfe.store.targets import Label, Target
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings, few_at_a_time

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline


Weights: TypeAlias = list[tuple[str, float]]


@dataclass(frozen=True)
class Explanation:
    """One text's prediction. A positive weight speaks for more stars, or else for the predicted class."""

    prediction: Label
    probabilities: dict[Label, float]
    terms: Weights  # strongest first
    columns: Weights  # likewise: those of `--with` that come from the text


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Model(ABC):
    """What every kind has in common. `LinearModel` and `ForestModel` add their classifiers."""

    name: str
    kind: str
    settings: TextSettings
    target: Target
    split: Split
    classes: list[Label]
    class_sizes: list[int]  # in the training rows
    trained_on: str  # the store's `rows_digest` at the time
    scores: Scores = field(default_factory=Scores)
    terms: Records[TermWeight] = field(default_factory=Records)
    covariates: Covariates = field(default_factory=Covariates)
    filters: list[dict[str, Any]] = field(default_factory=list)  # that the training rows passed

    def __repr__(self) -> str:
        accuracy = "" if self.scores.accuracy is None else f", {self.scores.accuracy:.1%} accurate on test rows"
        return f"<Model {self.name!r}: {self.kind} for {self.target.name}, {self.training_rows:,} rows{accuracy}>"

    @property
    def training_rows(self) -> int:
        return sum(self.class_sizes)

    @property
    def commonest_class(self) -> Label:
        return self.classes[int(np.argmax(self.class_sizes))]

    def predict(self, texts: Iterable[str]) -> Array:
        """The likeliest class of each text."""
        predictions: Array = np.array(self.classes)[self.predict_proba(texts).argmax(axis=1)]
        return predictions

    def predict_proba(self, texts: Iterable[str]) -> Array:
        """A row for each text and a column for each of `classes`."""
        if isinstance(texts, str):
            raise UsageError("Pass a list of texts, even for one: model.predict([text]).")
        return np.vstack([self.probabilities_of(Strings.from_python(some)) for some in few_at_a_time(texts)])

    def probabilities_of(
        self, texts: Strings, reviews: pa.Table | None = None, businesses: Businesses | None = None
    ) -> Array:
        """`reviews` has each text's business id, which is looked up in `businesses`."""
        evidence = Evidence.of_texts(texts, self.settings, self.covariates)
        return self._probabilities(evidence._replace(reviews=reviews, businesses=businesses))

    def stored_probabilities(self, reviews: pa.Table, businesses: Businesses, rows: Array | None = None) -> Array:
        """From the `inputs` of a store that has this model's settings: for all the reviews, or some `rows`."""
        return self._probabilities(Evidence.of_stored(reviews, rows, self.covariates, businesses))

    def explain(self, text: str) -> Explanation:
        """The prediction for one text, and how far each of its terms and columns moved it."""
        texts = Strings.from_python([text])
        evidence = Evidence.of_texts(texts, self.settings, self.covariates)
        probabilities = self._probabilities(evidence)[0]
        prediction = self.classes[int(probabilities.argmax())]
        by_class = dict(zip(self.classes, probabilities.tolist(), strict=True))
        columns = _strongest_first(self._column_weights(evidence, prediction))
        return Explanation(prediction, by_class, _strongest_first(self._term_weights(texts, prediction)), columns)

    @abstractmethod
    def to_sklearn(self) -> "Pipeline":
        """A pipeline from text to class that predicts the same, and needs only scikit-learn, but for `--with`."""

    @property
    @abstractmethod
    def uses_terms(self) -> bool:
        """Whether it has a weight for each term."""

    @property
    @abstractmethod
    def inputs(self) -> list[str]:
        """The stored columns that it looks at."""

    @abstractmethod
    def saved(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """The classifier, as JSON and arrays."""

    @classmethod
    @abstractmethod
    def load(cls, document: dict[str, Any], arrays: Mapping[str, Array], **fields: Any) -> Self:
        """From what `saved` gave, and the fields that every model has."""

    @abstractmethod
    def _probabilities(self, evidence: Evidence) -> Array: ...

    @abstractmethod
    def _column_weights(self, evidence: Evidence, prediction: Label) -> Weights: ...

    def _term_weights(self, text: Strings, prediction: Label) -> Weights:
        return []


def _strongest_first(weights: Weights) -> Weights:
    return sorted(weights, key=lambda pair: -abs(pair[1]))
