"""A model as plain scikit-learn objects."""

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline

from yelpfe.models.linear import Linear
from yelpfe.store.targets import Label
from yelpfe.text.settings import TextSettings


def to_pipeline(settings: TextSettings, linear: Linear, classes: list[Label]) -> Pipeline:
    steps = _naive_bayes(linear) if linear.scheme == "counts" else _logistic_regression(linear)
    for step in steps.values():
        step.n_features_in_ = linear.n_columns
    steps["classifier"].classes_ = np.array(classes)
    return Pipeline([("vectorizer", settings.vectorizer()), *steps.items()])


def _naive_bayes(linear: Linear) -> dict[str, MultinomialNB]:
    classifier = MultinomialNB()
    classifier.feature_log_prob_, classifier.class_log_prior_ = linear.dense(linear.coef).T, linear.intercept
    return {"classifier": classifier}


def _logistic_regression(linear: Linear) -> dict[str, TfidfTransformer | LogisticRegression]:
    weighting = TfidfTransformer(sublinear_tf=True)
    weighting.idf_ = linear.dense(linear.weighting.scale)
    coef, intercept = linear.dense(linear.coef).T, linear.intercept
    if len(intercept) == 2:  # scikit-learn keeps one row for two classes
        coef, intercept = np.diff(coef, axis=0), np.diff(intercept)
    classifier = LogisticRegression()
    classifier.coef_, classifier.intercept_ = coef, intercept
    return {"weighting": weighting, "classifier": classifier}
