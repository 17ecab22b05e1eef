"""A trained model. It needs no store: it carries the settings that turn text into its features."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.errors import UsageError
from yelpfe.featurize import Analysis, featurizer_for
from yelpfe.models.covariates import Covariates
from yelpfe.models.groups import extras_for
from yelpfe.models.linear import Linear
from yelpfe.models.scores import Scores
from yelpfe.models.strongest import TermWeight, directions
from yelpfe.store.join import Businesses
from yelpfe.store.parquet import counts_from_arrow
from yelpfe.store.split import Split
from yelpfe.store.targets import Label, Target
from yelpfe.text.counts import Counts
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

CHARACTERS_AT_A_TIME = 4_000_000


@dataclass(frozen=True)
class Explanation:
    """One text's prediction. A positive weight speaks for more stars, or else for the predicted class."""

    prediction: Label
    probabilities: dict[Label, float]
    terms: list[tuple[str, float]]  # strongest first
    columns: list[tuple[str, float]]  # likewise: those of `--with` that come from the text


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    name: str
    kind: str
    settings: TextSettings
    target: Target
    split: Split
    classes: list[Label]
    class_sizes: list[int]  # in the training rows
    linear: Linear
    trained_on: str  # the store's `rows_digest` at the time
    scores: Scores = field(default_factory=Scores)
    terms: list[TermWeight] = field(default_factory=list)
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
        analysis, statistics = self._analyze(texts)
        return self._probabilities(analysis.counts(), statistics, reviews, businesses)

    def stored_probabilities(self, reviews: pa.Table, businesses: Businesses) -> Array:
        """From the counts and columns of a store that has this model's settings."""
        return self._probabilities(counts_from_arrow(reviews), reviews, reviews, businesses)

    def explain(self, text: str) -> Explanation:
        """The prediction for one text, and how far each of its terms moved it."""
        analysis, statistics = self._analyze(Strings.from_python([text]))
        counts = analysis.counts()
        probabilities = self._probabilities(counts, statistics)[0]
        prediction = self.classes[int(probabilities.argmax())]

        spelled: defaultdict[int, dict[str, None]] = defaultdict(dict)
        terms, columns = analysis.ngrams.spell(np.ones(self.settings.n_columns, bool))
        for term, column in zip(terms.to_python(), columns.tolist(), strict=True):
            spelled[column][term] = None
        used = counts.term_ids[self.linear.weighting.position[counts.term_ids] >= 0].tolist()
        row = self.linear.weighting.apply(counts)
        direction = self._direction_for(prediction)
        weights = row.values * (self.linear.coef[row.positions] @ direction)
        moved = [(" / ".join(spelled[column]), weight) for column, weight in zip(used, weights.tolist(), strict=True)]
        by_class = dict(zip(self.classes, probabilities.tolist(), strict=True))
        scaling = self.covariates.of_text
        shifts = scaling.apply(statistics, 1)[0] * (self.linear.covariate_coef[: len(scaling.names)] @ direction)
        shifted = zip(scaling.names, shifts.tolist(), strict=True)
        return Explanation(prediction, by_class, _strongest_first(moved), _strongest_first(shifted))

    def to_sklearn(self) -> "Pipeline":
        """A pipeline from text to class that predicts the same, and needs only scikit-learn, but for `--with`."""
        from yelpfe.models.to_sklearn import to_pipeline

        return to_pipeline(self.settings, self.linear, self.classes, self.covariates)

    @cached_property
    def _settings_needed(self) -> TextSettings:
        return replace(self.settings, **extras_for(self.covariates.groups))

    def _analyze(self, texts: Strings) -> tuple[Analysis, dict[str, Any]]:
        analysis = featurizer_for(self._settings_needed).analyze(texts)
        return analysis, analysis.statistics() if self.covariates.of_text.names else {}

    def _probabilities(
        self,
        counts: Counts,
        statistics: Mapping[str, Any],
        reviews: pa.Table | None = None,
        businesses: Businesses | None = None,
    ) -> Array:
        coef = self.linear.covariate_coef
        added = self.covariates.text_scores(coef, statistics, len(counts.offsets) - 1)
        return self.linear.probabilities(
            counts, None, added + self.covariates.business_scores(coef, reviews, businesses)
        )

    def _direction_for(self, prediction: Label) -> Array:
        by_label = directions(self.classes, self.target)
        if self.target.is_ordered:
            return by_label[None]
        return by_label[prediction] if prediction in by_label else -by_label[self.classes[1]]


def _strongest_first(weights: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    return sorted(weights, key=lambda pair: -abs(pair[1]))


def few_at_a_time(texts: Iterable[Any]) -> Iterator[list[str]]:
    some: list[str] = []
    size = 0
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise UsageError(f"Text {number} is {text!r}, not a string. Drop it, or replace it with an empty one.")
        some.append(text)
        size += len(text) + 1
        if size >= CHARACTERS_AT_A_TIME:
            yield some
            some, size = [], 0
    yield some
