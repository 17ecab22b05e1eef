"""A model as plain scikit-learn objects."""

from collections.abc import Iterable

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

from yelpfe.compiled import Array
from yelpfe.errors import YelpfeError
from yelpfe.models.covariates import Covariates
from yelpfe.models.evidence import Evidence
from yelpfe.models.linear import Linear
from yelpfe.store.targets import Label
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings, few_at_a_time


def to_pipeline(settings: TextSettings, linear: Linear, classes: list[Label], covariates: Covariates) -> Pipeline:
    if groups := covariates.of_business.groups:
        raise YelpfeError(
            f"A pipeline is given only text, and this model also uses the business's {', '.join(groups)}. "
            "Use yelpfe.predict, or train without those groups."
        )
    steps = _naive_bayes(linear) if linear.scheme == "counts" else _logistic_regression(linear)
    for step in steps.values():
        step.n_features_in_ = linear.n_columns
    steps["classifier"].classes_ = np.array(classes)
    vectorizer = settings.vectorizer().set_params(binary=linear.scheme == "presence")
    pipeline = Pipeline([("vectorizer", vectorizer), *steps.items()])
    if not covariates.names:
        return pipeline
    columns = FunctionTransformer(_measure, kw_args={"covariates": covariates, "settings": settings})
    steps["classifier"].n_features_in_ = steps["classifier"].coef_.shape[1]
    if not linear.uses_terms:
        return Pipeline([("columns", columns), pipeline.steps[-1]])
    return Pipeline([("features", FeatureUnion([("terms", pipeline[:-1]), ("columns", columns)])), pipeline.steps[-1]])


def _measure(texts: Iterable[str], covariates: Covariates, settings: TextSettings | None = None) -> Array:
    """Pickles name this function, so it has to stay where it is. Older ones give no `settings`."""
    batches = map(Strings.from_python, few_at_a_time(texts))
    return np.vstack([Evidence.of_texts(some, settings or TextSettings(), covariates).of_text for some in batches])


def _naive_bayes(linear: Linear) -> dict[str, MultinomialNB]:
    classifier = MultinomialNB()
    classifier.feature_log_prob_, classifier.class_log_prior_ = linear.dense(linear.coef).T, linear.intercept
    return {"classifier": classifier}


def _logistic_regression(linear: Linear) -> dict[str, TfidfTransformer | LogisticRegression]:
    weighting = TfidfTransformer(sublinear_tf=linear.scheme == "sublinear")
    weighting.idf_ = linear.dense(linear.weighting.scale)
    of_terms = linear.dense(linear.coef) if linear.uses_terms else linear.term_coef
    coef, intercept = np.vstack([of_terms, linear.covariate_coef]).T, linear.intercept
    if len(intercept) == 2:  # scikit-learn keeps one row for two classes
        coef, intercept = np.diff(coef, axis=0), np.diff(intercept)
    classifier = LogisticRegression()
    classifier.coef_, classifier.intercept_ = coef, intercept
    return {"weighting": weighting, "classifier": classifier}
