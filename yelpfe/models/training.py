"""`train`: fit a model on a view's training rows, score it on the test rows, and save it."""

import importlib
from dataclasses import replace
from datetime import date
from typing import Any, Literal, Unpack

import numpy as np

from yelpfe.engine import ComputeOptions, Engine, Handle, open_engine
from yelpfe.errors import YelpfeError
from yelpfe.location import PathLike
from yelpfe.models.examples import Source, take_census, tasks_over
from yelpfe.models.forest_model import ForestModel
from yelpfe.models.groups import check_stored
from yelpfe.models.job import Job, Problem
from yelpfe.models.linear import Linear
from yelpfe.models.linear_model import LinearModel
from yelpfe.models.model import Model
from yelpfe.models.options import DEFAULT_NAME, DEFAULT_TREES, Training
from yelpfe.models.scores import Scores, Tally
from yelpfe.models.storage import model_folder, save_model
from yelpfe.models.strongest import strongest_terms
from yelpfe.models.survey import survey
from yelpfe.models.trees import Forest
from yelpfe.models.vectors import Vectors
from yelpfe.records import Records
from yelpfe.store.scan import Piece, rows_in
from yelpfe.store.targets import Names
from yelpfe.store.view import View, as_view

# Each module has `fit(job)`, which gives the handle of a `Linear` or a `Forest`.
LEARNERS = {"sgd": "yelpfe.models.sgd", "nb": "yelpfe.models.naive_bayes", "forest": "yelpfe.models.forest"}


def train(
    store: PathLike | View,
    *,
    model: Literal["sgd", "nb", "forest"] = "sgd",
    target: str = "stars",
    name: str = DEFAULT_NAME,
    group: Names = None,
    against: Names = None,
    with_: Names = None,
    terms: bool = True,
    components: int | None = None,
    trees: int | None = None,
    split: str | date | None = None,
    test_size: float = 0.2,
    class_weight: Literal["balanced"] | None = None,
    penalty: Literal["l1", "l2"] | None = None,
    seed: int = 0,
    **compute: Unpack[ComputeOptions],
) -> Model:
    """Fit a classifier out of core, score it on the test rows, and save it in the store as `models/NAME`.

    `target` is "stars", "five-star", "polarity", any column of classes, "business.COLUMN", or "category" with the
    categories of `group` and perhaps `against`. `with_` names groups of columns to use beside the `terms`, or in their
    place; a forest has "statistics" and "lsa" anyway. `components` is the length of the vectors among them. `split` is
    "review", "user" or "business", for a hash of that id, or a date from which on all reviews are test rows. By
    default it is "business" for a business's target, and else "review".
    """
    options = Training(
        model=model,
        target=target,
        name=name,
        group=group,
        against=against,
        with_=with_,
        terms=terms,
        components=components,
        trees=trees,
        split=split,
        test_size=test_size,
        class_weight=class_weight,
        penalty=penalty,
        seed=seed,
    )
    view = as_view(store)
    view.location.check_writable()
    source = Source(view.scan, options.predicted, options.test_split)
    source.target.check(view.schema, source.businesses)
    check_stored(options.groups, view.schema, view.manifest.businesses)
    with open_engine(compute) as engine:
        fitted = _fit_and_score(_prepare(engine, view, source, options), view, options)
    save_model(fitted, model_folder(view.location, name))
    return fitted


def _prepare(engine: Engine, view: View, source: Source, options: Training) -> Job:
    """Count the labels, and fit all that turns a review into columns."""
    n_parts, n_bytes, needs = view.extent
    needs = replace(needs, modules=("gensim",) if options.uses_word_vectors else ())
    runner = engine.runner(n_parts, n_bytes, needs, in_threads=True)
    census, vectors = take_census(engine, runner, view, source), Vectors()
    if options.uses_vectors:
        from yelpfe.models.vector_fitting import fit_vectors

        vectors = fit_vectors(engine, runner, view, census.pieces, options)
    covariates = survey(engine, runner, source, census, options, vectors)
    if not (options.uses_terms or covariates.names):
        raise YelpfeError("These columns are the same in every training row. Add other groups with --with.")
    problem = Problem(
        source,
        view.settings,
        census.classes,
        np.array(list(census.class_sizes.values())),
        is_balanced=options.class_weight == "balanced",
        seed=options.seed,
        penalty=options.penalty or "l2",
        covariates=covariates,
        uses_terms=options.uses_terms,
        n_trees=options.trees or DEFAULT_TREES,
    )
    return Job(problem, census, engine, runner)


def _fit_and_score(job: Job, view: View, options: Training) -> Model:
    runner, source = job.runner, job.problem.source
    classifier = importlib.import_module(LEARNERS[options.model]).fit(job)
    terms = runner.submit(strongest_terms, classifier, job.census.pieces, job.shared) if options.uses_terms else None
    unscored = runner.submit(_as_model, classifier, job.shared, options.name, options.model, view.manifest.rows_digest)
    tally = _score_test_rows(job, view.pieces, unscored) if source.split.has_test_rows else Tally()
    model = runner.fetch(unscored)
    scores = Scores.of(tally, model.target, model.commonest_class)
    return replace(model, scores=scores, terms=Records(runner.fetch(terms) if terms else []))


def _as_model(classifier: Linear | Forest, problem: Problem, name: str, kind: str, trained_on: str) -> Model:
    fields: dict[str, Any] = {
        "name": name,
        "kind": kind,
        "settings": problem.settings,
        "target": problem.source.target,
        "split": problem.source.split,
        "classes": problem.classes,
        "class_sizes": problem.class_sizes.tolist(),
        "trained_on": trained_on,
        "covariates": problem.covariates,
        "filters": [one.to_json() for one in problem.source.scan.filters],
    }
    if isinstance(classifier, Forest):
        return ForestModel(forest=classifier, **fields)
    return LinearModel(linear=classifier, **fields)


def _score_test_rows(job: Job, pieces: list[Piece], model: Handle[Model]) -> Tally:
    total = Tally()
    with job.engine.progress("Scoring", rows_in(pieces)) as progress:
        for group, tally in job.runner.map(_tally, tasks_over(pieces), model, job.problem.source):
            total += tally
            progress.advance(rows_in(group))
    return total


def _tally(pieces: list[Piece], model: Model, source: Source) -> Tally:
    total = Tally()
    for piece in pieces:
        examples = source.testing(piece, model.inputs)
        probabilities = model.stored_probabilities(examples.table, source.businesses, examples.rows)
        total += Tally.of(examples.labels, probabilities, model.classes, model.target)
    return total
