"""A trained model. It needs no store: it carries the settings that turn text into its features."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from yelpfe.compiled import Array
from yelpfe.errors import UsageError
from yelpfe.featurize import featurizer_for
from yelpfe.models.linear import Linear
from yelpfe.models.scores import Scores
from yelpfe.models.strongest import TermWeight, directions
from yelpfe.store.split import Split
from yelpfe.store.targets import Label, Target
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
        return np.vstack([self.probabilities_of(Strings.from_python(some)) for some in _few_at_a_time(texts)])

    def probabilities_of(self, texts: Strings) -> Array:
        return self.linear.probabilities(featurizer_for(self.settings).analyze(texts).counts())

    def explain(self, text: str) -> Explanation:
        """The prediction for one text, and how far each of its terms moved it."""
        analysis = featurizer_for(self.settings).analyze(Strings.from_python([text]))
        counts = analysis.counts()
        probabilities = self.linear.probabilities(counts)[0]
        prediction = self.classes[int(probabilities.argmax())]

        spelled: defaultdict[int, dict[str, None]] = defaultdict(dict)
        terms, columns = analysis.ngrams.spell(np.ones(self.settings.n_columns, bool))
        for term, column in zip(terms.to_python(), columns.tolist(), strict=True):
            spelled[column][term] = None
        used = counts.term_ids[self.linear.weighting.position[counts.term_ids] >= 0].tolist()
        row = self.linear.weighting.apply(counts)
        weights = row.values * (self.linear.coef[row.positions] @ self._direction_for(prediction))
        moved = [(" / ".join(spelled[column]), weight) for column, weight in zip(used, weights.tolist(), strict=True)]
        by_class = dict(zip(self.classes, probabilities.tolist(), strict=True))
        return Explanation(prediction, by_class, sorted(moved, key=lambda pair: -abs(pair[1])))

    def to_sklearn(self) -> "Pipeline":
        """A pipeline from text to class that predicts the same, and needs only scikit-learn."""
        from yelpfe.models.to_sklearn import to_pipeline

        return to_pipeline(self.settings, self.linear, self.classes)

    def _direction_for(self, prediction: Label) -> Array:
        by_label = directions(self.classes, self.target)
        if self.target.is_ordered:
            return by_label[None]
        return by_label[prediction] if prediction in by_label else -by_label[self.classes[1]]


def _few_at_a_time(texts: Iterable[Any]) -> Iterator[list[str]]:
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
