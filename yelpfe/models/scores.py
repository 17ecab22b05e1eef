"""How good predictions are. Tallies add up, so workers can each score their own rows."""

from collections import Counter
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, Self

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.records import Records
from yelpfe.store.targets import STARS, Label, Target


@dataclass(frozen=True)
class Tally:
    pairs: Counter[tuple[Label, Label]] = field(default_factory=Counter)  # (true, predicted)
    right_five_star: int = 0
    right_polarity: int = 0

    @classmethod
    def of(cls, labels: pa.Array, probabilities: Array, classes: list[Label], target: Target) -> Self:
        true = labels.dictionary_encode()
        cells = np.bincount(true.indices.to_numpy() * len(classes) + probabilities.argmax(axis=1)).tolist()
        names = true.dictionary.to_pylist()
        pairs = Counter({(names[i // len(classes)], classes[i % len(classes)]): n for i, n in enumerate(cells) if n})
        return cls(pairs, *(int(hits.sum()) for hits in star_hits(labels, probabilities, classes, target)))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.pairs + other.pairs,
            self.right_five_star + other.right_five_star,
            self.right_polarity + other.right_polarity,
        )


def star_hits(labels: pa.Array, probabilities: Array, classes: list[Label], target: Target) -> tuple[Array, Array]:
    """For each row, whether five-star or not is right, and whether polarity is. Only stars have either."""
    if not target.is_ordered:
        return np.zeros(len(labels), bool), np.zeros(len(labels), bool)
    stars, p = labels.to_numpy(), by_stars(probabilities, classes)
    return (p[:, 4] > 0.5) == (stars == 5), ((p[:, 3] + p[:, 4] > p[:, 0] + p[:, 1]) == (stars > 3)) & (stars != 3)


def by_stars(probabilities: Array, classes: list[Label]) -> Array:
    """Five columns, even if training met fewer ratings."""
    spread = np.zeros((len(probabilities), len(STARS)))
    spread[:, np.array(classes) - 1] = probabilities
    return spread


@dataclass(frozen=True)
class ClassScores:
    label: Label
    rows: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Scores:
    """As scikit-learn defines them. Each is None without test rows; those for stars also for any other target."""

    test_rows: int = 0
    accuracy: float | None = None
    balanced_accuracy: float | None = None
    macro_f1: float | None = None
    baseline_accuracy: float | None = None  # of always predicting the training rows' commonest class
    mae: float | None = None
    five_star_accuracy: float | None = None
    polarity_accuracy: float | None = None  # three-star reviews are left out
    per_class: Records[ClassScores] = field(default_factory=Records, repr=False)
    confusion_matrix: list[list[int]] = field(default_factory=list, repr=False)  # true by predicted, as in per_class

    @classmethod
    def of(cls, tally: Tally, target: Target, commonest: Label) -> Self:
        if not (n := tally.pairs.total()):
            return cls()
        labels = sorted({label for pair in tally.pairs for label in pair})
        confusion = np.array([[tally.pairs[true, predicted] for predicted in labels] for true in labels])
        per_class = Records(_class_scores(label, confusion, number) for number, label in enumerate(labels))
        rows = Counter({one.label: one.rows for one in per_class})
        return cls(
            test_rows=n,
            accuracy=int(confusion.trace()) / n,
            balanced_accuracy=fmean(one.recall for one in per_class if one.rows),
            macro_f1=fmean(one.f1 for one in per_class),
            baseline_accuracy=rows[commonest] / n,
            per_class=per_class,
            confusion_matrix=confusion.tolist(),
            **(_star_scores(tally, n, n - rows[3]) if target.is_ordered else {}),
        )

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Self:
        return replace(cls(**document), per_class=Records(ClassScores(**one) for one in document["per_class"]))


def _class_scores(label: Label, confusion: Array, number: int) -> ClassScores:
    right, true, predicted = (
        int(confusion[number, number]),
        int(confusion[number].sum()),
        int(confusion[:, number].sum()),
    )
    return ClassScores(label, true, right / max(predicted, 1), right / max(true, 1), 2 * right / (true + predicted))


def _star_scores(tally: Tally, n: int, n_polar: int) -> dict[str, Any]:
    return {
        "mae": sum(abs(int(true) - int(predicted)) * count for (true, predicted), count in tally.pairs.items()) / n,
        "five_star_accuracy": tally.right_five_star / n,
        "polarity_accuracy": tally.right_polarity / n_polar if n_polar else None,
    }
