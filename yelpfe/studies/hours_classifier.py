"""How well hours alone tell two groups of businesses apart."""

from dataclasses import dataclass

import numpy as np

from yelpfe.compiled import Array

FOLDS = 5


@dataclass(frozen=True)
class CrossValidation:
    """Each business is scored by a forest that has not seen it. Guessing gets 0.5 on the last two."""

    n_businesses: int
    baseline_accuracy: float  # of always naming the larger group
    accuracy: float
    balanced_accuracy: float
    roc_auc: float


def cross_validate(values: Array, sides: Array, seed: int) -> CrossValidation | None:
    """None unless every fold can have both sides."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.metrics import accuracy_score, balanced_accuracy_score, roc_auc_score
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    sizes = np.bincount(sides, minlength=2)
    if sizes.min() < FOLDS:
        return None
    # Trees, because hours matter in ranges and a null, which is mostly a closed day, needs no invented value.
    forest = RandomForestClassifier(n_estimators=50, min_samples_leaf=3, random_state=seed)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    chances = cross_val_predict(forest, values, sides, cv=folds, method="predict_proba")[:, 1]
    return CrossValidation(
        n_businesses=len(sides),
        baseline_accuracy=float(sizes.max() / len(sides)),
        accuracy=float(accuracy_score(sides, chances > 0.5)),
        balanced_accuracy=float(balanced_accuracy_score(sides, chances > 0.5)),
        roc_auc=float(roc_auc_score(sides, chances)),
    )
